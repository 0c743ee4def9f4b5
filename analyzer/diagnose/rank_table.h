#pragma once

#include <optional>
#include <vector>

#include "diagnose/judgement.h"
#include "model/diagnosis.h"

namespace checkfail {

// Returns each rank's progress, or nullopt if no collective timed out. `judged` holds the events of one attempt.
// `damaged` says that the input was not read in full.
std::optional<RankTable> table_ranks(const std::vector<Judgement>& judged, const Context& context, bool damaged);

}  // namespace checkfail
