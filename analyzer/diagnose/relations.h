#pragma once

#include <set>
#include <vector>

#include "diagnose/claims.h"
#include "model/diagnosis.h"

namespace checkfail {

// How each event relates to the origin. `visited` are those that were traced back to it. The origin's own means
// nothing.
std::vector<Relation> relate_events(const Claims& claims, EventIndex origin, const std::set<std::size_t>& visited);

}  // namespace checkfail
