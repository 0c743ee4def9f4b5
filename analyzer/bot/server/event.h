#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "bot/tracker/tracker.h"

namespace checkfail::bot {

// A reason to look at an issue. It holds none of the event's text: the tracker is asked how things stand now, so a
// late, repeated or reordered event does no harm.
struct Job {
  IssueId issue;
  bool commanded = false;  // By "/checkfail", from whoever it was.
};

struct Delivery {
  std::optional<Job> job;
  std::string ignored;  // Why there is none.
};

// Reads an event of GitHub's or Gitea's. If `repositories` has any, others are ignored. Throws Error if it is
// malformed.
Delivery read_event(std::string_view payload, const std::vector<std::string>& repositories);

}  // namespace checkfail::bot
