#pragma once

#include <vector>

#include "rulebook/fields.h"
#include "rulebook/rules.h"

namespace checkfail {

// Adds a problem for each id that is defined twice, and for each id or name that is used and never defined.
// Returns warnings for the removed rules that a project's rules name.
std::vector<Problem> check_references(const Rulebook& book, const std::vector<Use>& uses,
                                      std::vector<Problem>& problems);

}  // namespace checkfail
