#pragma once

#include <set>
#include <vector>

#include "diagnose/claims.h"
#include "model/diagnosis.h"

namespace checkfail {

// Returns each event's relation to the origin; the origin's entry is unused. `visited` holds the events that were
// traced back to it.
std::vector<Relation> relate_events(const Claims& claims, EventIndex origin, const std::set<std::size_t>& visited);

}  // namespace checkfail
