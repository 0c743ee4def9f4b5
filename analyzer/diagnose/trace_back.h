#pragma once

#include <set>

#include "diagnose/claims.h"

namespace checkfail {

// Returns the earliest event not in `visited` that explains `effect`, or nullopt if there is none.
std::optional<Choice> explaining_event(const Claims& claims, std::size_t effect, const std::set<std::size_t>& visited);

}  // namespace checkfail
