#pragma once

#include "cli/options.h"
#include "diagnose/diagnose.h"
#include "diagnose/probe_plan.h"
#include "machine/watcher.h"

namespace checkfail {

// The environment that the options name, or the default one. Throws Error.
Environment chosen_environment(const Options& options);

// Runs probes there, saying on a terminal which one is running. All of them share one time limit.
Prober prober_for(const Environment& environment, const Options& options);

// For Environment::import_path. Empty if the interpreter does not answer.
std::vector<std::string> import_path_of(const Prober& prober);

// The flags with which a checkfail on another node tests the same environment, by the same rules.
std::vector<std::string> environment_flags(const Options& options);

// Runs, or skips, the probes that the log calls for and the report lacks, and tries the fixes.
Diagnosis conclude_with_probes(const Analysis& analysis, ProbeReport report, const Options& options);

// Where the probes for a crash should run, and whether they count. It has no results yet.
// `seen` is what was seen of the job; `started` says that checkfail started it, and did not only read its pipe.
ProbeReport place_probes(const Analysis& analysis, const Environment& chosen, const Options& options,
                         const Sighting& seen, bool started);

}  // namespace checkfail
