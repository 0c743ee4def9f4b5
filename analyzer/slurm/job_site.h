#pragma once

#include <string>
#include <vector>

#include "diagnose/diagnose.h"
#include "slurm/job_record.h"
#include "slurm/slurm.h"
#include "slurm/xids.h"

// Joins a job's diagnosis with its nodes. There is no I/O here.

namespace checkfail {

// What --slurm-job adds to a diagnosis.
struct JobReport {
  JobRecord record;
  std::string origin_node;  // Where the origin was printed. It may be a victim's.
  std::string node;         // Where the failure points; empty if it points at no one node.
  std::vector<Xid> xids;    // Those of its nodes while it ran.
  std::string command;      // The srun line that would probe `node`, if that was not done.
};

// The job's node that a log calls `host`. Empty if it has none such; if its nodes are not known, any plain name passes.
std::string node_called(const std::string& host, const JobRecord& job, const std::vector<SlurmNode>& nodes);

// Sets `origin_node` and `node`.
void place_failure(JobReport& job, const Analysis& analysis, const Diagnosis& diagnosis,
                   const std::vector<SlurmNode>& nodes);

// Keeps the Xids of the job's nodes and time in `xids`, and says of each whether it bears on the failure.
// `last_write` is when the job's output ended.
void join_xids(JobReport& job, std::vector<Xid> all, const Analysis& analysis, const Diagnosis& diagnosis,
               const std::vector<SlurmNode>& nodes, std::int64_t last_write);

}  // namespace checkfail
