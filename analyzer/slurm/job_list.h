#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "slurm/job_record.h"

namespace checkfail {

// Returns the jobs of a list such as "4410,4415_2", in which an array stands for all its tasks. Throws Error if Slurm
// knows nothing of one of them.
std::vector<JobRecord> find_jobs(const std::string& ids);

// Returns the jobs that have run since that time: this user's or everybody's, on these nodes or on any. Those that went
// well have no outputs. Throws Error if sacct fails.
std::vector<JobRecord> find_jobs_since(std::int64_t since, bool all_users, const std::string& nodes);

// Gives each job whose output is not where Slurm's record says those of `files` that have its id in their path, such as
// "train-4410_7.out" or "4410/train.log", and were written since it started.
void match_outputs(std::vector<JobRecord>& jobs, const std::vector<std::string>& files);

}  // namespace checkfail
