#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "bot/tracker/tracker.h"

namespace checkfail::bot {

// A request to process an issue. It holds none of the event's text: the current state is fetched from the tracker, so a
// late, repeated or reordered event does no harm.
struct Job {
  IssueId issue;
  bool commanded = false;  // Triggered by "/checkfail", whoever posted it.
};

struct Delivery {
  std::optional<Job> job;
  std::string ignored;  // Why there is no job.
};

// Parses a GitHub or Gitea event. Returns a job, or the reason to ignore the event. If `repositories` is not empty,
// events from other repositories are ignored. Throws Error if the event is malformed.
Delivery read_event(std::string_view payload, const std::vector<std::string>& repositories);

}  // namespace checkfail::bot
