#pragma once

#include <string>
#include <vector>

#include "model/probe.h"
#include "slurm/job_record.h"

namespace checkfail {

// Returns the files that a file name pattern of sbatch or srun, such as "%x-%j.out", names for this job. If there are
// none, returns the one path at which the newest Slurm would write the first. `fields` uses scontrol's field names.
std::vector<std::string> output_files(const std::string& pattern, Values fields, const JobRecord& job);

}  // namespace checkfail
