#pragma once

#include <string>
#include <vector>

#include "slurm/job_record.h"
#include "triage/input/reading.h"

namespace checkfail {

// Diagnoses the jobs that have ended, each from its output and its state. `paths` are searched for output that is not
// where Slurm's record says. A job that went well and has no outputs is only counted for its nodes.
triage::ReportSet read_jobs(std::vector<JobRecord> jobs, const std::vector<std::string>& paths, const Rulebook& book,
                            const triage::ReadOptions& options);

}  // namespace checkfail
