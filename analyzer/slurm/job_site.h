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
  std::string origin_node;  // Where the origin was printed. That node may only be a victim.
  std::string node;         // The suspect node; empty if the failure points to no single node.
  std::vector<Xid> xids;    // From the job's nodes, while it ran.
  std::string command;      // The srun line that would probe `node`, if that was not done.
};

// Returns the job's node that a log calls `host`, or an empty string if there is none. If the job's nodes are unknown,
// any valid host name is returned unchanged.
std::string node_called(const std::string& host, const JobRecord& job, const std::vector<SlurmNode>& nodes);

// Sets `origin_node` and `node`.
void place_failure(JobReport& job, const Analysis& analysis, const Diagnosis& diagnosis,
                   const std::vector<SlurmNode>& nodes);

// Stores in `job.xids` the Xids from the job's nodes and run time, and marks those unrelated to the failure as ignored.
// `last_write` is when the job's output ended.
void join_xids(JobReport& job, std::vector<Xid> all, const Analysis& analysis, const Diagnosis& diagnosis,
               const std::vector<SlurmNode>& nodes, std::int64_t last_write);

}  // namespace checkfail
