#pragma once

#include <chrono>
#include <string>

#include "model/probe.h"

namespace checkfail {

// Returns the checkfail-probe next to this program, or else the one on PATH; empty if there is none.
std::string find_probe_program();

// Runs one probe in a child process. A crash, timeout or failure to start is returned as a result, not thrown.
ProbeResult run_probe(const std::string& program, const ProbeRequest& request, const Environment& environment,
                      std::chrono::seconds time_limit);

}  // namespace checkfail
