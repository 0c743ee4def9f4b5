#pragma once

#include <functional>
#include <optional>
#include <string>

#include "diagnose/diagnose.h"
#include "model/job.h"

// Whether probes are evidence about a crash. They are only where the crash was: the same host, container, interpreter
// and loader variables, and the GPU that the job used. Nothing here starts a process.

namespace checkfail {

// The process of a watched job that crashed, if that can be told. `started` says that checkfail started the job.
std::optional<Process> crashed_process(const Analysis& analysis, const Sighting& seen, bool started);

// Whether the error is this process's own, and not another job's that it only printed, as a cluster's client does.
// `is_installed` says whether the log's framework is in the process's environment; it is asked only if need be.
bool is_own_error(const Analysis& analysis, const Process& process, const std::function<bool()>& is_installed);

// How the log shows that it is from another machine; empty if it does not. `here` says that the environment is on
// this machine, so that the log's installed files can be looked for.
std::string why_another_machine(const Analysis& analysis, const Environment& environment, bool here);

// Whether the log names files of a Python environment, so that Environment::import_path is worth asking for.
bool names_python_files(const Analysis& analysis);

// How the log shows that another Python environment crashed; empty if it does not. This holds whatever the user says.
std::string why_another_python(const Analysis& analysis, const Environment& environment, bool here);

// What others held of the GPU that the job used; of several that it may have used, the one with least held.
// Null if one of those was not sampled. `granted` are the GPUs that its variables left it, in CUDA's order.
const GpuUse* gpu_of_job(const Analysis& analysis, const Sighting& seen, const std::vector<int>& granted);

// A saved report, with its standing: it counts unless it contradicts the log. Nobody has said that a `pasted` one is
// from where the crash was, so it must also have found the log's framework.
ProbeReport judge_saved(ProbeReport saved, const Analysis& analysis, bool pasted = false);

}  // namespace checkfail
