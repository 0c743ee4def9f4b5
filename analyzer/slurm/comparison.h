#pragma once

#include <string>
#include <vector>

#include "rulebook/rules.h"
#include "slurm/node_report.h"

namespace checkfail {

// Something that nodes should share, and these do not.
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

// Judges each node afresh from its observations, and compares those that the rules name. It does no I/O.
Comparison compare_nodes(NodeReports reports, const Rulebook& book);

}  // namespace checkfail
