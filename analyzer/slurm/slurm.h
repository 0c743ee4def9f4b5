#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "probing/launch/child.h"

// Slurm is reached only through its own commands, whose text is steadier across releases than its library or JSON.

namespace checkfail {

// One line for a shell, in which no word can mean anything but itself.
std::string shell_line(const std::vector<std::string>& words);

// Standard output comes back as the channel. Times in it are seconds since 1970.
ChildResult run_slurm(const std::vector<std::string>& words,
                      std::chrono::seconds time_limit = std::chrono::seconds(30));

bool succeeded(const ChildResult& result);

// Why a command failed, in its own words.
std::string complaint_of(const ChildResult& result);

struct SlurmNode {
  std::string name;
  std::string host;
  std::string state;  // As sinfo gives it: "idle", "drained", "down*".
  std::string partition;
  int gpus = 0;
  std::string reason;

  bool answers() const;
  bool takes_jobs() const;
};

// One entry a node, with its default partition if it is in that one.
std::vector<SlurmNode> parse_nodes(std::string_view sinfo_output);

// A node that Slurm does not know is left out. Throws Error if sinfo fails.
std::vector<SlurmNode> find_nodes(const std::vector<std::string>& names);

// srun for one task on each node, beside whatever runs there. With a job, that is a step in its allocation, and
// allocates nothing. Either way it gives up sooner than wait in a queue.
std::vector<std::string> srun_on(const std::vector<std::string>& nodes, const std::string& job,
                                 std::chrono::seconds time_limit);

// What srun needs to allocate this node with its GPUs, less what the user's SLURM_ variables already say.
std::vector<std::string> request_for(const SlurmNode& node);

}  // namespace checkfail
