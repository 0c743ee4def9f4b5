#include <fmt/format.h>

#include "bot/tracker/rest_tracker.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

class Gitea : public RestTracker {
 public:
  using RestTracker::RestTracker;

  // Only administrators may query another user's permission, but the assignable users are those with write access.
  bool is_maintainer(const std::string& repository, const std::string& login) override {
    return !connection().token.empty() && is_assignable(repository, login);
  }

  // The closing event does not name what caused it, so that is told by its time.
  std::optional<history::Change> closing_change(const Issue& issue) override {
    std::optional<history::Change> pull;
    std::optional<history::Change> commit;
    const std::string commits = lowered("/" + issue.id.repository + "/commit/");
    each_item({.path = path_of(issue.id) + "/timeline?" + dialect().whole_page, .needs = dialect().read_issues},
              [&](const Json& json) {
                const Json& source = child(json, "ref_issue");
                if (text_at(json, "ref_action") == "closes" &&
                    lowered(text_at(child(source, "repository"), "full_name")) == lowered(issue.id.repository) &&
                    closed_just_after(issue, text_at(child(source, "pull_request"), "merged_at")))
                  pull = pull_request_change(issue, number_at(source, "number"));
                if (text_at(json, "type") == "commit_ref" && contains(lowered(text_at(json, "body")), commits) &&
                    closed_just_after(issue, text_at(json, "created_at")))
                  commit = commit_change(issue, text_at(json, "ref_commit_sha"));
                return true;
              });
    return pull ? pull : commit;
  }

  std::vector<LabelChange> label_history(const IssueId& id) override {
    std::vector<LabelChange> changes;
    each_item({.path = path_of(id) + "/timeline", .needs = dialect().read_issues}, [&](const Json& json) {
      const Json& label = child(json, "label");
      if (text_at(json, "type") == "label") {
        changes.push_back({text_at(label, "name"), std::to_string(number_at(label, "id")),
                           text_at(child(json, "user"), "login"), text_at(json, "body") == "1"});
      }
      return true;
    });
    return changes;
  }

 private:
  std::string ask_login() override {
    return text_at(fetch({.path = "/user", .needs = "the scopes read:user, write:issue and read:repository"}), "login");
  }

  // Only the files that belong to the post: a link in its text could name any file that the token can read.
  void complete(Post& post, const Json& json) const override {
    post.by_bot = number_at(child(json, "user"), "id") < 0;  // The built-in users, such as gitea-actions.
    for (const Json& asset : child(json, "assets")) {
      Url url = connection().site;
      url.path += "/attachments/" + url_encoded(text_at(asset, "uuid"));
      post.attachments.push_back({text_at(asset, "name"), url});
    }
  }

  Call search_call(const std::string& repository, const std::vector<std::string>& words) const override {
    return {.path = fmt::format("/repos/{}/issues?state=all&type=issues&limit={}{}", repository, search_size,
                                words.empty() ? "" : "&q=" + url_encoded(join(words, " "))),
            .needs = dialect().read_issues,
            .search = !words.empty()};
  }

  Call file_call(const std::string& repository, const std::string& encoded_path) const override {
    return {.path = fmt::format("/repos/{}/raw/{}", repository, encoded_path), .needs = dialect().read_files};
  }
};

}  // namespace

std::unique_ptr<Tracker> open_gitea(Connection connection, Shutdown& shutdown) {
  const Url& site = connection.site;
  Dialect dialect{.api = {site.origin, site.host, site.path + "/api/v1"},
                  .whole_page = "limit=50",
                  .only_issues = "type=issues&",
                  .pull_path = "pulls",
                  .read_issues = "the scope read:issue",
                  .write_issues = "the scope write:issue",
                  .read_files = "the scope read:repository",
                  .downloads_with_token = true};
  if (!connection.token.empty()) dialect.headers.push_back("Authorization: token " + connection.token);
  return std::make_unique<Gitea>(std::move(dialect), std::move(connection), shutdown);
}

}  // namespace checkfail::bot
