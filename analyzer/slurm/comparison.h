#pragma once

#include <string>
#include <vector>

#include "rulebook/rules.h"
#include "slurm/node_report.h"

namespace checkfail {

// A property that should be the same on all nodes, but is not.
struct Difference {
  struct Side {
    std::string value;
    std::vector<std::string> nodes;
  };

  std::string name;  // An observation, "ID.status" or "os".
  std::string label;
  std::vector<Side> sides;  // The largest first.

  bool has_majority() const { return sides[0].nodes.size() > sides[1].nodes.size(); }
};

struct Comparison {
  std::vector<NodeReport> nodes;
  std::vector<Difference> differences;
  std::vector<std::string> notes;
};

// Re-evaluates each node from its observations, and compares the observations that the rules name. It does no I/O.
Comparison compare_nodes(NodeReports reports, const Rulebook& book);

}  // namespace checkfail
