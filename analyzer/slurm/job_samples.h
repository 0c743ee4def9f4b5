#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "model/stacks.h"
#include "rulebook/rules.h"
#include "slurm/job_record.h"

namespace checkfail {

// Samples the job's processes on this node. Returns nothing if none of them is Python.
std::vector<ProcessSample> sample_job_here(const std::string& job_id, const Rulebook& book);

// Samples a running job on all its nodes at once. Returns nothing, and says why in the job's notes, unless every node
// answered: the missing one may be the one that the others wait for.
std::vector<ProcessSample> sample_job(JobRecord& job, std::chrono::seconds time_limit);

}  // namespace checkfail
