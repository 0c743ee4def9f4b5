#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/diagnosis.h"
#include "packages/plan.h"
#include "rulebook/context.h"

namespace checkfail {

// Adds to a cause the fixes and next steps that apply, from lists of rules in order of precedence. A fix is left out if
// its preconditions are contradicted, if it was already followed, or if it repeats an earlier one.
void add_fixes(Cause& cause, const std::vector<std::vector<const FixRule*>>& lists, const Context& context);

// Whether a precondition that this advice implies by its words is known to be false.
bool is_contradicted(const Template& advice, const Context& context);

// Plans a change for the context's packages.
std::optional<PackagePlan> plan_in(const PackageChange& change, const Context& context);

// Gives a fix the plan's command, and what the plan says of itself.
void apply_plan(Fix& fix, const PackagePlan& plan);

}  // namespace checkfail
