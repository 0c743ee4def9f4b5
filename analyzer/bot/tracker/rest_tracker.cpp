#include "bot/tracker/rest_tracker.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "search/pattern.h"
#include "text/strings.h"
#include "text/time.h"

namespace checkfail::bot {
namespace {

using Kind = TrackerError::Kind;

std::string encoded_path(std::string_view path) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(path, '/')) parts.push_back(url_encoded(part));
  return join(parts, "/");
}

std::vector<std::string> names_in(const Json& labels) {
  std::vector<std::string> names;
  for (const Json& label : labels) names.push_back(text_at(label, "name"));
  return names;
}

TrackerError not_understood(const Call& call) {
  return {Kind::passing,
          fmt::format("{} {}: the reply is not the JSON that this API should return; check --url and --tracker",
                      call.method, call.path)};
}

}  // namespace

bool is_repository_name(std::string_view text) {
  static const Pattern name(R"(^\w[\w.-]{0,99}/[\w.-]{1,100}$)");
  return name.matches(text) && !text.ends_with("/.") && !text.ends_with("/..");
}

RestTracker::RestTracker(Dialect dialect, Connection connection, Shutdown& shutdown)
    : dialect_(std::move(dialect)),
      connection_(std::move(connection)),
      api_(dialect_.api, dialect_.headers, connection_, shutdown) {}

std::string RestTracker::path_of(const IssueId& id) {
  return fmt::format("/repos/{}/issues/{}", id.repository, id.number);
}

Json RestTracker::fetch(const Call& call) {
  Json json = parse_json(api_.call(call).body);
  if (!json.is_structured()) throw not_understood(call);
  return json;
}

void RestTracker::each_item(const Call& call, const std::function<bool(const Json&)>& take) {
  api_.each_page(call, [&](const std::string& body) {
    const Json page = parse_json(body);
    if (!page.is_array() && trim(body) != "null") throw not_understood(call);
    return !page.empty() && std::all_of(page.begin(), page.end(), take);
  });
}

std::optional<Reply> RestTracker::unless_missing(const Call& call) {
  try {
    return api_.call(call);
  } catch (const TrackerError& error) {
    if (error.kind != Kind::missing) throw;
    return std::nullopt;
  }
}

Post RestTracker::post_of(const Json& json) const {
  Post post{.id = number_at(json, "id"),
            .author = text_at(child(json, "user"), "login"),
            .body = text_at(json, "body"),
            .created = text_at(json, "created_at"),
            .url = text_at(json, "html_url")};
  complete(post, json);
  return post;
}

Issue RestTracker::issue_of(const std::string& repository, const Json& json) const {
  return {.id = {repository, number_at(json, "number")},
          .title = text_at(json, "title"),
          .url = text_at(json, "html_url"),
          .opening = post_of(json),
          .closed = text_at(json, "state") == "closed",
          .locked = child(json, "locked") == true || child(json, "is_locked") == true,
          .pull_request = !child(json, "pull_request").is_null(),
          .comments = number_at(json, "comments"),
          .labels = names_in(child(json, "labels")),
          .type = text_at(child(json, "type"), "name"),
          .state_reason = text_at(json, "state_reason"),
          .closed_at = text_at(json, "closed_at")};
}

RestTracker::Accounts& RestTracker::accounts_of(const std::string& repository) {
  const Clock::time_point now = Clock::now();
  std::erase_if(accounts_, [&](const auto& entry) { return now - entry.second.since > std::chrono::minutes(1); });
  return accounts_.try_emplace(repository, Accounts{now}).first->second;
}

bool RestTracker::is_assignable(const std::string& repository, const std::string& login) {
  std::optional<std::set<std::string>>& known = accounts_of(repository).assignable;
  if (!known) {
    std::set<std::string> logins;
    each_item(
        {.path = fmt::format("/repos/{}/assignees?{}", repository, dialect_.whole_page), .needs = dialect_.read_files},
        [&](const Json& user) {
          logins.insert(text_at(user, "login"));
          return true;
        });
    known = std::move(logins);
  }
  return known->contains(login);
}

bool RestTracker::closed_just_after(const Issue& issue, const std::string& time) {
  constexpr std::int64_t max_delay_seconds = 60;
  constexpr std::int64_t max_skew_seconds = 5;  // The two times are not recorded in a fixed order.
  const auto then = parse_time(time);
  const auto closed = parse_time(issue.closed_at);
  return then && closed && *closed - *then <= max_delay_seconds && *then - *closed <= max_skew_seconds;
}

std::optional<history::Change> RestTracker::pull_request_change(const Issue& issue, std::int64_t number) const {
  if (number < 1) return std::nullopt;
  return history::Change{
      true, std::to_string(number),
      fmt::format("{}/{}/{}/{}", connection_.site.text(), issue.id.repository, dialect_.pull_path, number)};
}

std::optional<history::Change> RestTracker::commit_change(const Issue& issue, const std::string& hash) const {
  static const Pattern form(R"(^[0-9a-f]{40,64}$)");
  if (!form.matches(hash)) return std::nullopt;
  return history::Change{false, hash,
                         fmt::format("{}/{}/commit/{}", connection_.site.text(), issue.id.repository, hash)};
}

std::string RestTracker::own_login() {
  if (connection_.login.empty() && !connection_.token.empty()) connection_.login = ask_login();
  return connection_.login;
}

Issue RestTracker::issue(const IssueId& id) {
  const Call call{.path = path_of(id), .needs = dialect_.read_issues};
  Issue issue = issue_of(id.repository, fetch(call));
  if (issue.id.number == 0) throw not_understood(call);
  if (issue.id != id) throw TrackerError(Kind::missing, "it was moved to " + issue.url);
  return issue;
}

std::vector<Post> RestTracker::comments(const IssueId& id) {
  std::vector<Post> posts;
  each_item({.path = path_of(id) + "/comments?" + dialect_.whole_page, .needs = dialect_.read_issues},
            [&](const Json& json) {
              posts.push_back(post_of(json));
              return true;
            });
  return posts;
}

void RestTracker::each_issue(const std::string& repository, const std::function<bool(Issue)>& take) {
  std::set<std::int64_t> seen;  // An issue that is opened meanwhile pushes others onto the next page.
  each_item(
      {.path = fmt::format("/repos/{}/issues?state=all&{}{}", repository, dialect_.only_issues, dialect_.whole_page),
       .needs = dialect_.read_issues},
      [&](const Json& json) {
        Issue issue = issue_of(repository, json);
        return issue.pull_request || !seen.insert(issue.id.number).second || take(std::move(issue));
      });
}

std::vector<Issue> RestTracker::search(const std::string& repository, const std::vector<std::string>& words) {
  const Json found = fetch(search_call(repository, words));
  std::vector<Issue> issues;
  for (const Json& json : found.is_array() ? found : child(found, "items"))
    issues.push_back(issue_of(repository, json));
  std::erase_if(issues, [](const Issue& issue) { return issue.pull_request; });
  return issues;
}

Post RestTracker::add_comment(const IssueId& id, const std::string& body) {
  return post_of(fetch({"POST", path_of(id) + "/comments", dialect_.write_issues, to_text({{"body", body}})}));
}

void RestTracker::edit_comment(const IssueId& id, std::int64_t comment, const std::string& body) {
  api_.call({"PATCH", fmt::format("/repos/{}/issues/comments/{}", id.repository, comment), dialect_.write_issues,
             to_text({{"body", body}})});
}

void RestTracker::delete_comment(const IssueId& id, std::int64_t comment) {
  unless_missing(
      {"DELETE", fmt::format("/repos/{}/issues/comments/{}", id.repository, comment), dialect_.write_issues});
}

std::vector<std::string> RestTracker::add_labels(const IssueId& id, const std::vector<std::string>& labels) {
  return names_in(
      fetch({"POST", path_of(id) + "/labels", dialect_.write_issues + ", and an account that may set labels",
             to_text({{"labels", labels}})}));
}

void RestTracker::remove_label(const IssueId& id, const std::string& key) {
  unless_missing({"DELETE", path_of(id) + "/labels/" + url_encoded(key), dialect_.write_issues});
}

std::optional<std::string> RestTracker::file(const std::string& repository, const std::string& path) {
  std::optional<Reply> reply = unless_missing(file_call(repository, encoded_path(path)));
  return reply ? std::optional(std::move(reply->body)) : std::nullopt;
}

std::vector<RepositoryEntry> RestTracker::folder(const std::string& repository, const std::string& path) {
  const Call call{.path = fmt::format("/repos/{}/contents/{}", repository, encoded_path(path)),
                  .needs = dialect_.read_files};
  const std::optional<Reply> reply = unless_missing(call);
  const Json listing = reply ? parse_json(reply->body) : Json::array();
  if (!listing.is_structured()) throw not_understood(call);
  std::vector<RepositoryEntry> entries;
  for (const Json& entry : listing) {
    const std::string type = text_at(entry, "type");
    if (type == "file" || type == "dir") entries.push_back({text_at(entry, "path"), type == "dir"});
  }
  return entries;
}

std::string RestTracker::download(const Url& url, std::size_t largest, Clock::time_point deadline) {
  constexpr int max_download_redirects = 5;
  const std::vector<std::string>& others = connection_.attachment_origins;
  Request request{.url = url, .max_reply_bytes = largest};
  for (int redirects = 0; redirects <= max_download_redirects; ++redirects) {
    const bool own = request.url.origin == connection_.site.origin;
    if (!own && std::find(others.begin(), others.end(), request.url.origin) == others.end())
      throw TrackerError(Kind::invalid, "it is not hosted by the tracker");
    request.headers = own && dialect_.downloads_with_token ? dialect_.headers : std::vector<std::string>();
    request.time_limit = std::chrono::floor<std::chrono::milliseconds>(deadline - Clock::now());
    if (request.time_limit.count() <= 0)
      throw TrackerError(Kind::invalid, "the time limit for attachments was reached");
    Reply reply = downloads_.send(request);
    if (reply.too_large) throw TrackerError(Kind::invalid, fmt::format("it is larger than {} MiB", largest >> 20U));
    if (reply.ok()) return std::move(reply.body);
    if (reply.status == 0) throw TrackerError(Kind::passing, "the download failed or timed out");
    if (!reply.redirects()) {
      throw TrackerError(reply.status >= 500 || reply.status == 429 ? Kind::passing : Kind::missing,
                         "the tracker answered with status " + std::to_string(reply.status));
    }
    const std::optional<Url> next = parse_url(reply.header("location"), &request.url);
    if (!next) throw TrackerError(Kind::invalid, "it redirects to a URL that is not allowed");
    request.url = *next;
  }
  throw TrackerError(Kind::invalid, "it redirects too often");
}

}  // namespace checkfail::bot
