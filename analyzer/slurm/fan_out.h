#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "slurm/node_report.h"

namespace checkfail {

struct FanOut {
  std::vector<std::string> command;  // Prints one probe report.
  std::vector<std::string> nodes;    // Empty for all of the allocation.
  std::chrono::seconds time_limit{};
};

// Runs the command on each node through srun, and returns one entry per node, whatever the outcome. Inside an
// allocation, only its nodes are used. Outside one, the named nodes are allocated if free, and never waited for. Throws
// Error if there is neither an allocation nor a node list, or if Slurm does not answer.
std::vector<NodeReport> probe_nodes(const FanOut& request);

}  // namespace checkfail
