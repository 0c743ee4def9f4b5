#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "slurm/job_record.h"
#include "slurm/node_report.h"

namespace checkfail {

struct FanOut {
  std::vector<std::string> command;  // Prints one probe report, for probe_nodes().
  std::vector<std::string> nodes;    // Empty for all of the allocation.
  std::chrono::seconds time_limit{};
};

// Runs the command on each node through srun, and returns one entry per node, whatever the outcome. Inside an
// allocation, only its nodes are used. Outside one, the named nodes are allocated if free, and never waited for. Throws
// Error if there is neither an allocation nor a node list, or if Slurm does not answer.
std::vector<NodeReport> probe_nodes(const FanOut& request);

// Runs the command on the nodes of a running job. Returns the output, without line breaks, of those that finished it.
std::map<std::string, std::string> outputs_on_nodes(const FanOut& request, const JobRecord& job);

}  // namespace checkfail
