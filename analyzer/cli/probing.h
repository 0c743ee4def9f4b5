#pragma once

#include "cli/options.h"
#include "engine/engine.h"
#include "job/watcher.h"

namespace checkfail {

// The environment that the options name, or the default one. Throws Error.
Environment chosen_environment(const Options& options);

// Returns a function that runs probes there and shows progress on a terminal. All probes share one time limit.
Prober prober_for(const Environment& environment, const Options& options);

// Tries package fixes there, if the options ask for that; otherwise empty.
Overlay overlay_for(const Environment& environment, const Options& options);

// The flags with which a checkfail on another node tests the same environment, by the same rules.
std::vector<std::string> environment_flags(const Options& options);

// Where the probes for a crash should run, and whether they are used as evidence.
// `seen` is what was observed of the job. `started` means that checkfail started it, rather than only reading its pipe.
ProbeSource place_probes(const Analysis& analysis, const Environment& chosen, const Options& options,
                         const JobObservations& seen, bool started);

}  // namespace checkfail
