#include <fmt/format.h>

#include "bot/tracker/rest_tracker.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

Dialect dialect_for(const Connection& connection) {
  // Enterprise Server has its API under /api/v3; GitHub-hosted sites have it on an api. subdomain.
  const Url& site = connection.site;
  const bool hosted = site.host == "github.com" || site.host.ends_with(".ghe.com");
  Dialect dialect{.api = hosted ? Url{"https://api." + site.host, "api." + site.host}
                                : Url{site.origin, site.host, site.path + "/api/v3"},
                  .headers = {"X-GitHub-Api-Version: 2022-11-28"},
                  .whole_page = "per_page=100",
                  .pull_path = "pull",
                  .read_issues = "the permission `issues: read`",
                  .write_issues = "the permission `issues: write`",
                  .read_files = "the permission `contents: read`"};
  if (!connection.token.empty()) dialect.headers.push_back("Authorization: Bearer " + connection.token);
  return dialect;
}

class GitHub : public RestTracker {
 public:
  using RestTracker::RestTracker;

  // A post's author_association hides those whose membership of the organisation is private. Those can all be assigned
  // issues, so on a long thread that list rules out most accounts at once.
  bool is_maintainer(const std::string& repository, const std::string& login) override {
    constexpr std::size_t max_asked_singly = 5;
    const std::map<std::string, bool> known = accounts_of(repository).maintains;
    if (known.contains(login)) return known.at(login);
    bool maintains = false;
    try {
      if (known.size() >= max_asked_singly && !is_assignable(repository, login)) return false;
      const Json json =
          fetch({.path = fmt::format("/repos/{}/collaborators/{}/permission", repository, url_encoded(login)),
                 .needs = "the permission `metadata: read`"});
      const std::string permission = text_at(json, "permission");
      maintains = permission == "admin" || permission == "write" || text_at(json, "role_name") == "triage";
    } catch (const TrackerError& error) {
      if (error.kind == TrackerError::Kind::passing) throw;
      Accounts& accounts = accounts_of(repository);
      if (known.size() >= max_asked_singly && !accounts.assignable) accounts.assignable.emplace();  // It was refused.
    }
    return accounts_of(repository).maintains[login] = maintains;
  }

  // The closing event names a commit, but not a pull request. That is one that mentions the issue and was merged then.
  std::optional<history::Change> closing_change(const Issue& issue) override {
    std::optional<history::Change> pull;
    std::optional<history::Change> commit;
    const std::string ours = lowered("/repos/" + issue.id.repository + "/");
    each_item({.path = path_of(issue.id) + "/timeline?" + dialect().whole_page, .needs = dialect().read_issues},
              [&](const Json& json) {
                const Json& source = child(child(json, "source"), "issue");
                if (contains(lowered(text_at(source, "url")), ours) &&
                    closed_just_after(issue, text_at(child(source, "pull_request"), "merged_at")))
                  pull = pull_request_change(issue, number_at(source, "number"));
                if (text_at(json, "event") == "closed")
                  commit = commit_change(
                      issue, contains(lowered(text_at(json, "commit_url")), ours) ? text_at(json, "commit_id") : "");
                return true;
              });
    return pull ? pull : commit;
  }

  std::vector<LabelChange> label_history(const IssueId& id) override {
    std::vector<LabelChange> changes;
    each_item({.path = path_of(id) + "/events?per_page=100", .needs = dialect().read_issues}, [&](const Json& json) {
      const std::string event = text_at(json, "event");
      const std::string label = text_at(child(json, "label"), "name");
      if (event == "labeled" || event == "unlabeled")
        changes.push_back({label, label, text_at(child(json, "actor"), "login"), event == "labeled"});
      return true;
    });
    return changes;
  }

 private:
  // An app token, such as a workflow's, has no user and may not call /user.
  std::string ask_login() override {
    try {
      return text_at(fetch({.path = "/user", .needs = dialect().write_issues}), "login");
    } catch (const TrackerError& error) {
      if (!contains(error.what(), "not accessible by integration")) throw;
      return "github-actions[bot]";
    }
  }

  // GitHub has no list of a post's files. They are links in its text.
  void complete(Post& post, const Json& json) const override {
    static const Pattern link(R"(https?://[^\s<>"'`()\[\]]*/files/\d+/[^\s<>"'`()\[\]]*\w)");
    static const Pattern upload(R"(^/(?:user-attachments|[\w.-]+/[\w.-]+)/files/\d+/([^/]+)$)");
    const std::string association = text_at(json, "author_association");
    post.by_maintainer = association == "OWNER" || association == "MEMBER" || association == "COLLABORATOR";
    post.by_bot = text_at(child(json, "user"), "type") == "Bot";
    for (Match match = link.find(post.body); match; match = link.find(post.body, match.end())) {
      const std::optional<Url> url = parse_url(std::string(match[0]));
      if (!url || url->origin != connection().site.origin || !url->query.empty()) continue;
      if (const Match name = upload.find(url->path)) post.attachments.push_back({url_decoded(name[1]), *url});
    }
  }

  Call search_call(const std::string& repository, const std::vector<std::string>& words) const override {
    const std::string page = "per_page=" + std::to_string(search_size);
    if (words.empty())
      return {.path = fmt::format("/repos/{}/issues?state=all&{}", repository, page), .needs = dialect().read_issues};
    const std::string query = fmt::format("repo:{} is:issue \"{}\"", repository, join(words, " "));
    return {.path = fmt::format("/search/issues?q={}&{}", url_encoded(query), page),
            .needs = dialect().read_issues,
            .search = true};
  }

  Call file_call(const std::string& repository, const std::string& encoded_path) const override {
    return {.path = fmt::format("/repos/{}/contents/{}", repository, encoded_path),
            .needs = dialect().read_files,
            .accept = "application/vnd.github.raw+json"};
  }
};

}  // namespace

std::unique_ptr<Tracker> open_github(Connection connection, Shutdown& shutdown) {
  if (!connection.write_pause) connection.write_pause = std::chrono::seconds(1);
  if (connection.site.host == "github.com")
    connection.attachment_origins.emplace_back("https://objects.githubusercontent.com");
  Dialect dialect = dialect_for(connection);
  return std::make_unique<GitHub>(std::move(dialect), std::move(connection), shutdown);
}

}  // namespace checkfail::bot
