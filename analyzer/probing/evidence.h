#pragma once

#include <optional>
#include <string>

#include "diagnose/diagnose.h"
#include "diagnose/probe_plan.h"
#include "model/job.h"

// The one decision whether probes are evidence about a crash. They are only where the crash was: the same host,
// container, interpreter and loader variables, and the GPU that the job used. The judge_ and check_ functions set a
// report's `match`, and its `reason` if that is `elsewhere`. Nothing here starts a process, except through a Prober.

namespace checkfail {

// The process of a watched job that crashed; nothing if that cannot be told. `started` says that checkfail started it.
std::optional<Process> crashed_process(const Analysis& analysis, const JobObservations& seen, bool started);

// For an environment on this machine, or behind --via. `process` is the one that crashed, if it was seen.
// The probes count if the user says that it crashed there, or else if the error is that process's own.
void judge_live(ProbeReport& report, const Analysis& analysis, bool user_says_here,
                const std::optional<Process>& process, const Prober& prober);

// For a node of a finished Slurm job. Its script may have loaded other libraries, so only the user's word counts.
void judge_node(ProbeReport& report, bool user_says_here);

// Whatever was judged before, probes do not count if the traceback's files are another Python environment's.
// Their results are then dropped.
void check_interpreter(ProbeReport& report, const Analysis& analysis, const Prober& prober);

// A saved report counts unless it contradicts the log. Nobody has said that a `pasted` one is from where the crash
// was, so it must also have found the log's framework.
ProbeReport judge_saved(ProbeReport saved, const Analysis& analysis, bool pasted = false);

// A report for a crash whose environment cannot be reached.
ProbeReport unreachable(std::string reason);

// The folders that the interpreter imports installed code from; empty if it does not answer.
std::vector<std::string> import_path_of(const Prober& prober);

// What others held of the GPU that the job used; of several that it may have used, the one with least held.
// Null if one of those was not sampled. `granted` are the GPUs that its variables left it, in CUDA's order.
const GpuUse* gpu_of_job(const Analysis& analysis, const JobObservations& seen, const std::vector<int>& granted);

}  // namespace checkfail
