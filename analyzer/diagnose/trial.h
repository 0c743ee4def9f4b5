#pragma once

#include <vector>

#include "diagnose/probe_plan.h"
#include "model/diagnosis.h"

namespace checkfail {

// Tries each fix of a confirmed cause that sets environment variables, by running its probe with those variables. If
// the probe passes and the framework's other libraries still load, the fix is marked as tried and put first. A fix that
// fails is dropped.
void try_fixes(std::vector<Cause>& causes, const Context& context, const Prober& prober);

}  // namespace checkfail
