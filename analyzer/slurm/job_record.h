#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "probing/launch/child.h"

namespace checkfail {

// What Slurm knows of a job. Whatever it does not say is empty or 0. A heterogeneous job has one record for all its
// components, with the id and the output of the first, which runs the batch script.
struct JobRecord {
  std::string id;      // Digits only, once Slurm has answered: an array task has its own job id.
  std::string source;  // "scontrol" or "sacct"; empty if Slurm has forgotten the job.
  std::string state;   // "RUNNING", "TIMEOUT".
  int status = 0;      // As a shell would report it.
  int restarts = 0;
  std::int64_t start = 0;  // In seconds since 1970.
  std::int64_t end = 0;
  std::vector<std::string> nodes;
  std::string failed_node;
  std::vector<std::string> outputs;  // Its batch script's standard output and error.
  std::vector<std::string> notes;
  std::map<std::string, int> het_groups;  // For each node of a heterogeneous job, the first component that has it.
  std::string label;                      // As users know it: "4410", or "4410_7".
  std::string name;
  std::optional<std::int64_t> uid;
  bool step_failed = false;  // Which a batch script can hide.
  bool requeued = false;     // This is an earlier attempt, whose output the next one has taken over.

  bool live() const { return source == "scontrol" && state == "RUNNING"; }

  // Returns nullopt unless the job is heterogeneous and has that node.
  std::optional<int> het_group_of(const std::string& node) const;
};

// "4410", "4410_7" for an array's task, or "4410+1" for a component of a heterogeneous job.
bool is_job_id(std::string_view id);

// Parses `scontrol show job ID`. Returns nullopt if it lists no job, and throws Error for a whole array. `own_id` is
// the job that checkfail runs in.
std::optional<JobRecord> parse_scontrol(std::string_view text, const std::string& id, const std::string& own_id);

// Parses sacct's parsable output, with its header line and with ASCII unit separators between the fields. Returns
// nullopt if it lists no job, and throws Error for a whole array.
std::optional<JobRecord> parse_sacct(std::string_view text, const std::string& id);

// The same two for any number of jobs, with a record for each task of an array and, from sacct, for each attempt.
// Unless `outputs_of_all` is set, the output of a job that went well is not looked for.
std::vector<JobRecord> parse_scontrol_jobs(std::string_view text);
std::vector<JobRecord> parse_sacct_jobs(std::string_view text, bool outputs_of_all);

// Runs sacct with these options, and with the format that the functions above parse.
ChildResult run_sacct(const std::vector<std::string>& selection, std::chrono::seconds time_limit);

// Asks scontrol only. The id of any component stands for the whole heterogeneous job.
// Returns nullopt if it has no such job. Throws Error if the controller does not answer.
std::optional<JobRecord> find_current_job(const std::string& id);

// Asks scontrol and then sacct. If neither knows the job, the notes say why, and the default output path is used.
JobRecord find_job(const std::string& id);

}  // namespace checkfail
