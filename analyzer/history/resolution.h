#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rulebook/rules.h"

// Whether an issue was closed as solved, and how. All text here is untrusted, and so is a URL from an export.

namespace checkfail::history {

struct Comment {
  std::string author;
  std::string body;
  std::string url;
  bool by_maintainer = false;
  bool by_bot = false;
};

// A merged pull request or a commit that closed an issue.
struct Change {
  bool pull_request = false;
  std::string id;  // Its number, or its hash.
  std::string url;
};

struct IssueHistory {
  bool closed = false;
  std::string state_reason;  // GitHub's, in either case: "completed", "not_planned" or "duplicate". May be empty.
  std::vector<std::string> labels;
  std::string reporter;
  std::vector<Comment> comments;  // Oldest first.
  std::optional<Change> closed_by;
};

// At least one of the two is set.
struct Resolution {
  std::optional<Change> change;
  std::optional<Comment> answer;  // A maintainer's or the reporter's. Its body is a short, redacted excerpt.
};

// Whether it was closed as stale, not planned or a duplicate, going by its reason, labels and comments.
bool was_dismissed(const IssueHistory& issue, const Rulebook& book);

// Returns nullopt if the issue is open, was closed as stale, not planned or a duplicate, or does not say what solved
// it.
std::optional<Resolution> resolution_of(const IssueHistory& issue, const Rulebook& book);

}  // namespace checkfail::history
