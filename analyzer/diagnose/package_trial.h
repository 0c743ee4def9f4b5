#pragma once

#include <vector>

#include "diagnose/judgement.h"
#include "packages/overlay_trial.h"

namespace checkfail {

// The imports and look-ups that may repeat the origin's failure, the broadest first. Only modules of installed
// packages, or of packages that the rules name, are among them.
std::vector<Import> imports_to_repeat(const std::vector<Judgement>& events, const Context& context);

// Diagnoses what a failed import printed, in an environment with these packages, and returns its fixes.
using Rediagnose = std::function<std::vector<Fix>(const std::string& output, const Inventory& packages)>;

// Tries a cause's package fixes in an overlay, in order, until one works. That one is marked as tried and put first,
// and those that failed are dropped. A fix that only uncovers the next error is tried together with the fix for that.
// Returns notes on what failed, or on why nothing could be tried.
std::vector<std::string> try_package_fixes(Cause& cause, const std::vector<Import>& imports, const Context& context,
                                           const Overlay& overlay, const Rediagnose& rediagnose = {});

}  // namespace checkfail
