#pragma once

#include <vector>

#include "packages/package_rules.h"
#include "packages/solver.h"

// An installer resolves only what its command names, and breaks any other package without a second thought. So where it
// has a choice, the command also names the packages that must stay as they are.

namespace checkfail {

// The installed frameworks, which no fix replaces in passing.
std::set<std::string, std::less<>> frameworks_in(const Inventory& inventory, const LookUp& look_up);

// Whether the installer may choose a release whose requirements the tables do not know.
bool is_open_ended(const Solution& solution);

// The frameworks that the installer could otherwise replace.
std::vector<const Distribution*> frameworks_to_pin(const Solution& solution, const Inventory& inventory,
                                                   const LookUp& look_up);

// Other packages which, with their dependencies, stand for the rest of the environment. In a large one, these are the
// few that set the most upper bounds.
std::vector<const Distribution*> dependants_to_pin(const Solution& solution, const Inventory& inventory,
                                                   const LookUp& look_up);

// Upper bounds that no metadata states, for packages whose next major release breaks compiled code.
std::vector<Requirement> major_version_bounds(const Solution& solution, const Inventory& inventory,
                                              const LookUp& look_up);

}  // namespace checkfail
