#pragma once

#include <optional>
#include <vector>

#include "diagnose/judgement.h"
#include "model/diagnosis.h"
#include "model/findings.h"

namespace checkfail {

struct OriginResult {
  std::optional<std::size_t> origin;           // nullopt if no failure was found.
  std::vector<Relation> relations;             // One per event; the origin's entry is unused.
  std::size_t attempt_start = 0;               // The events before this one are from before a restart.
  std::optional<std::size_t> earlier_failure;  // The last failure of a run that was run again.
  std::vector<OriginStep> steps;               // The reasons, in the order they were applied.
};

// Picks the event that the others follow from. docs/origin.md describes the method. `judged` is indexed by
// Event::order.
OriginResult find_origin(const std::vector<Judgement>& judged, const Findings& findings);

}  // namespace checkfail
