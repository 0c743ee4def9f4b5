#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "triage/report.h"

namespace checkfail::triage {

// How a scheduler's jobs fared on one node. It points into the reports and node lists that it was made from.
struct NodeRecord {
  std::string_view name;
  int jobs = 0;
  int failures = 0;        // Those that point to this node, or to none of their nodes.
  std::string_view cause;  // The commonest among them,
  int cause_count = 0;     // and its share.
  std::string finding;     // "9 of its 10 jobs failed, against 2 of 31 elsewhere"; empty unless it stands out.
};

// Returns a record for each node that ran a job: first those that stand out, and then by failures.
std::vector<NodeRecord> compare_nodes(const std::vector<const Report*>& reports,
                                      const std::vector<std::vector<std::string>>& successful_jobs);

}  // namespace checkfail::triage
