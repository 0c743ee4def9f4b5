#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "probing/launch/child.h"

// Slurm is reached only through its own commands, whose output is more stable across releases than its library or JSON.

namespace checkfail {

// Returns the words as one shell command line, each quoted as needed.
std::string shell_line(const std::vector<std::string>& words);

// Runs a Slurm command. Its standard output is returned in `channel`, with times in seconds since 1970.
ChildResult run_slurm(const std::vector<std::string>& words,
                      std::chrono::seconds time_limit = std::chrono::seconds(30));

bool succeeded(const ChildResult& result);

// Returns why a command failed: a timeout, its own error message, or else its exit status.
std::string complaint_of(const ChildResult& result);

struct SlurmNode {
  std::string name;
  std::string host;
  std::string state;  // As sinfo prints it: "idle", "drained", "down*".
  std::string partition;
  int gpus = 0;
  std::string reason;

  bool answers() const;
  bool takes_jobs() const;
};

// Returns one entry per node. A node in several partitions gets the default partition, if it is in that one.
std::vector<SlurmNode> parse_nodes(std::string_view sinfo_output);

// A node that Slurm does not know is left out. Throws Error if sinfo fails.
std::vector<SlurmNode> find_nodes(const std::vector<std::string>& names);

// Returns the srun command for one task on each node, alongside whatever runs there. With a job, this is a step in its
// allocation and allocates nothing. Either way, srun gives up rather than wait in the queue. In a heterogeneous job,
// the nodes must all be in the component `het_group`.
std::vector<std::string> srun_on(const std::vector<std::string>& nodes, const std::string& job,
                                 std::optional<int> het_group, std::chrono::seconds time_limit);

// Returns the srun options that allocate this node with its GPUs, except those set by the user's SLURM_ variables.
std::vector<std::string> request_for(const SlurmNode& node);

}  // namespace checkfail
