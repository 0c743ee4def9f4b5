#pragma once

#include <chrono>
#include <string>

#include "model/probe.h"

namespace checkfail {

// The checkfail-probe that lies beside this program, or else the one on PATH. Empty if there is none.
std::string find_probe_program();

// Runs one probe in a child. Whatever becomes of the child is a result; nothing is thrown for it.
ProbeResult run_probe(const std::string& program, const ProbeRequest& request, const Environment& environment,
                      std::chrono::seconds time_limit);

}  // namespace checkfail
