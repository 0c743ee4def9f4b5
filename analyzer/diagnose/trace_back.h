#pragma once

#include <set>

#include "diagnose/claims.h"

namespace checkfail {

// The earliest event that explains `effect`, leaving out those `visited`; nothing if there is none.
std::optional<Choice> explaining_event(const Claims& claims, std::size_t effect, const std::set<std::size_t>& visited);

}  // namespace checkfail
