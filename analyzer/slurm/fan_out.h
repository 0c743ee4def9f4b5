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

// Runs the command on each node through srun, and gives one entry a node, whatever became of it. Inside an allocation
// only that is used. Outside one, the nodes that are named are allocated if they are free, and never waited for.
// Throws Error if there is neither an allocation nor a list, or if Slurm does not answer.
std::vector<NodeReport> probe_nodes(const FanOut& request);

}  // namespace checkfail
