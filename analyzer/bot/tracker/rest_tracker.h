#pragma once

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
};

}  // namespace checkfail::bot
