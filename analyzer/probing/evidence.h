#pragma once

#include <optional>
#include <string>

#include "diagnose/diagnose.h"
#include "diagnose/probe_plan.h"
#include "model/job.h"

// The single place that decides whether probes are used as evidence about a crash. They are only if they ran where the
// crash happened: the same host, container, interpreter and dynamic loader variables, and the GPU that the job used.
// The judge_ and check_ functions set a report's `match`, and its `reason` if that is `elsewhere`. Nothing here starts
// a process, except through a Prober.

namespace checkfail {

// Returns the process of a watched job that crashed; nullopt if it cannot be identified. `started` means that checkfail
// started the job.
std::optional<Process> crashed_process(const Analysis& analysis, const JobObservations& seen, bool started);

// For an environment on this machine, or behind --via. `process` is the one that crashed, if it was seen. The probes
// are used as evidence if the user says that the crash happened there, or if that process raised the error.
void judge_live(ProbeReport& report, const Analysis& analysis, bool user_says_here,
                const std::optional<Process>& process, const Prober& prober);

// For a node of a finished Slurm job. The job script may have loaded other libraries, so the probes are used as
// evidence only if the user says that the crash happened there.
void judge_node(ProbeReport& report, bool user_says_here);

// Overrides an earlier match if the traceback's files belong to another Python environment. The probe results are then
// dropped.
void check_interpreter(ProbeReport& report, const Analysis& analysis, const Prober& prober);

// Returns `saved` with its `match` set. It is used as evidence unless it contradicts the log. Nobody has confirmed that
// a `pasted` report is from where the crash happened, so it must also have found the log's framework.
ProbeReport judge_saved(ProbeReport saved, const Analysis& analysis, bool pasted = false);

// Returns the installed packages, if they are those of the environment that crashed: it is known to be that one, or the
// traceback's files are here and are this interpreter's. Call it after judging the report.
std::optional<Inventory> packages_of_crash(const ProbeReport& report, const Analysis& analysis, const Prober& prober);

// Returns every installed package, with all its files checked; nullopt if there is no Python to ask.
std::optional<Inventory> all_packages(const Prober& prober);

// Returns a report for a crash whose environment cannot be reached.
ProbeReport unreachable(std::string reason);

// Returns the directories that the interpreter imports installed code from; empty if it does not respond.
std::vector<std::string> import_path_of(const Prober& prober);

// Returns other processes' memory use on the GPU that the job used; if there are several candidates, on the one where
// it was lowest. Null if there is no candidate, or one was not sampled. `granted` lists the GPUs that the job's
// environment variables made visible, in CUDA's order.
const GpuUse* gpu_of_job(const Analysis& analysis, const JobObservations& seen, const std::vector<int>& granted);

}  // namespace checkfail
