#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "bot/tracker/api_client.h"
#include "bot/tracker/tracker.h"
#include "text/json.h"

namespace checkfail::bot {

// The naming differences between GitHub's API and Gitea's, which is modelled on it.
struct Dialect {
  Url api;
  std::vector<std::string> headers;
  std::string whole_page;  // The query for the largest page.
  std::string only_issues;
  std::string pull_path;    // In the web URL of a pull request.
  std::string read_issues;  // The names of permissions.
  std::string write_issues;
  std::string read_files;
  bool downloads_with_token = false;
};

// The implementation shared by GitHub and Gitea.
class RestTracker : public Tracker {
 public:
  RestTracker(Dialect dialect, Connection connection, Shutdown& shutdown);

  std::string own_login() override;
  Issue issue(const IssueId& id) override;
  std::vector<Post> comments(const IssueId& id) override;
  void each_issue(const std::string& repository, const std::function<bool(Issue)>& take) override;
  std::vector<Issue> search(const std::string& repository, const std::vector<std::string>& words) override;
  Post add_comment(const IssueId& id, const std::string& body) override;
  void edit_comment(const IssueId& id, std::int64_t comment, const std::string& body) override;
  void delete_comment(const IssueId& id, std::int64_t comment) override;
  std::vector<std::string> add_labels(const IssueId& id, const std::vector<std::string>& labels) override;
  void remove_label(const IssueId& id, const std::string& key) override;
  std::optional<std::string> file(const std::string& repository, const std::string& path) override;
  std::vector<RepositoryEntry> folder(const std::string& repository, const std::string& path) override;
  std::string download(const Url& url, std::size_t largest, Clock::time_point deadline) override;

 protected:
  static constexpr int search_size = 30;

  virtual std::string ask_login() = 0;
  virtual void complete(Post& post, const Json& json) const = 0;  // Fills in the tracker-specific fields.
  virtual Call search_call(const std::string& repository, const std::vector<std::string>& words) const = 0;
  virtual Call file_call(const std::string& repository, const std::string& encoded_path) const = 0;

  // What has been learnt of a repository's accounts in the last minute.
  struct Accounts {
    Clock::time_point since;
    std::optional<std::set<std::string>> assignable;
    std::map<std::string, bool> maintains;
  };

  Accounts& accounts_of(const std::string& repository);
  bool is_assignable(const std::string& repository, const std::string& login);

  // Whether the issue was closed so soon after `time` that what happened then closed it.
  static bool closed_just_after(const Issue& issue, const std::string& time);
  // Each returns nullopt for a malformed id. The URL is built here, so it is safe to link.
  std::optional<history::Change> pull_request_change(const Issue& issue, std::int64_t number) const;
  std::optional<history::Change> commit_change(const Issue& issue, const std::string& hash) const;

  static std::string path_of(const IssueId& id);
  Json fetch(const Call& call);
  void each_item(const Call& call, const std::function<bool(const Json&)>& take);

  const Dialect& dialect() const { return dialect_; }
  const Connection& connection() const { return connection_; }

 private:
  Post post_of(const Json& json) const;
  Issue issue_of(const std::string& repository, const Json& json) const;
  std::optional<Reply> unless_missing(const Call& call);

  Dialect dialect_;
  Connection connection_;
  ApiClient api_;
  Http downloads_;
  std::map<std::string, Accounts> accounts_;
};

}  // namespace checkfail::bot
