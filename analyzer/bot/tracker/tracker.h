#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bot/shutdown.h"
#include "bot/tracker/http.h"
#include "history/resolution.h"
#include "model/error.h"

namespace checkfail::bot {

struct IssueId {
  std::string repository;  // "owner/name".
  std::int64_t number = 0;

  std::string text() const { return repository + "#" + std::to_string(number); }
  bool operator==(const IssueId&) const = default;
};

// Whether it is "owner/name", and so is safe in a path and in a search.
bool is_repository_name(std::string_view text);

struct Attachment {
  std::string name;
  Url url;
};

// An issue's opening text, or a comment.
struct Post {
  std::int64_t id = 0;
  std::string author;
  bool by_bot = false;         // According to the tracker.
  bool by_maintainer = false;  // Likewise; if false, Tracker::is_maintainer() may know better.
  std::string body;
  std::string created;  // ISO 8601.
  std::string url;
  std::vector<Attachment> attachments;
};

struct Issue {
  IssueId id;
  std::string title;
  std::string url;
  Post opening;
  bool closed = false;
  bool locked = false;
  bool pull_request = false;
  std::int64_t comments = 0;
  std::vector<std::string> labels;
  std::string type;          // This and the next are GitHub's only.
  std::string state_reason;  // Why it was closed.
  std::string closed_at;     // ISO 8601.
};

struct LabelChange {
  std::string label;
  std::string key;  // What remove_label() takes.
  std::string actor;
  bool added = false;
};

struct RepositoryEntry {
  std::string path;
  bool folder = false;
};

struct TrackerError : Error {
  enum class Kind {
    passing,  // Transient: no reply, a 5xx or a rate limit. A write may or may not have happened.
    refused,  // The token is bad or lacks a permission.
    missing,  // It does not exist, or the token cannot see it.
    invalid,  // The tracker will never accept this request.
  };

  TrackerError(Kind what, const std::string& text) : Error(text), kind(what) {}
  Kind kind;
};

// The issue tracker operations that the bot needs. Calls throw TrackerError. Not thread-safe.
class Tracker {
 public:
  virtual ~Tracker() = default;

  virtual std::string own_login() = 0;
  // Asking about many accounts costs only a few requests. Answers are up to a minute old.
  virtual bool is_maintainer(const std::string& repository, const std::string& login) = 0;

  virtual Issue issue(const IssueId& id) = 0;
  virtual std::vector<Post> comments(const IssueId& id) = 0;  // Oldest first.

  // Returns the merged pull request or the commit, in the issue's own repository, that last closed the issue.
  virtual std::optional<history::Change> closing_change(const Issue& issue) = 0;

  // Newest first and without pull requests, until `take` returns false.
  virtual void each_issue(const std::string& repository, const std::function<bool(Issue)>& take) = 0;

  // Returns one page of issues that contain this phrase, or the newest issues if it is empty. The search index lags.
  virtual std::vector<Issue> search(const std::string& repository, const std::vector<std::string>& words) = 0;

  virtual Post add_comment(const IssueId& id, const std::string& body) = 0;  // Never sent twice.
  virtual void edit_comment(const IssueId& id, std::int64_t comment, const std::string& body) = 0;
  virtual void delete_comment(const IssueId& id, std::int64_t comment) = 0;

  virtual std::vector<LabelChange> label_history(const IssueId& id) = 0;  // Oldest first.
  // Returns all of the issue's labels afterwards.
  virtual std::vector<std::string> add_labels(const IssueId& id, const std::vector<std::string>& labels) = 0;
  virtual void remove_label(const IssueId& id, const std::string& key) = 0;

  // These read the default branch. A missing file returns nullopt, and a missing directory an empty list.
  virtual std::optional<std::string> file(const std::string& repository, const std::string& path) = 0;
  virtual std::vector<RepositoryEntry> folder(const std::string& repository, const std::string& path) = 0;

  // Returns the content. Only the tracker's own hosts are contacted, even after a redirect.
  virtual std::string download(const Url& url, std::size_t largest, Clock::time_point deadline) = 0;
};

struct Connection {
  Url site;           // The web URL, without a trailing "/".
  std::string token;  // May be empty.
  std::string login;  // Empty to ask the tracker.
  std::vector<std::string> attachment_origins;
  std::optional<std::chrono::seconds> write_pause;
  std::chrono::seconds patience{};  // The longest wait for a rate limit to end.
};

std::unique_ptr<Tracker> open_github(Connection connection, Shutdown& shutdown);
std::unique_ptr<Tracker> open_gitea(Connection connection, Shutdown& shutdown);

}  // namespace checkfail::bot
