#pragma once

#include <string>
#include <vector>

#include "model/findings.h"
#include "rulebook/matcher.h"
#include "slurm/job_record.h"
#include "slurm/xids.h"

namespace checkfail {

// A job's output, with what Slurm knows added after it.
struct JobLog {
  Findings findings;
  std::vector<std::string> files;  // Those that were read as its output.
  std::vector<Xid> xids;           // From the system logs among the paths.
  std::int64_t last_write = 0;     // When the output ended, in seconds since 1970.
};

// Reads the job's own output and these paths, leaving out the attempts before a requeue. `status` is the exit status
// that the caller supplied, or 0. Throws Error if there is no output and the job is unknown to Slurm or pending.
JobLog read_job_log(const JobRecord& job, const std::vector<std::string>& paths, int status, const Matcher& matcher);

// Appends the Xids that are used as evidence, after all other events. Returns whether it added any.
bool add_xids(Findings& findings, const std::vector<Xid>& xids, const Matcher& matcher);

}  // namespace checkfail
