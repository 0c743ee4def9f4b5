#pragma once

#include <optional>
#include <vector>

#include "diagnose/judgement.h"
#include "model/diagnosis.h"
#include "model/findings.h"

namespace checkfail {

struct OriginResult {
  std::optional<std::size_t> origin;  // Nothing if no failure was found.
  std::vector<Relation> relations;    // One an event; the origin's own means nothing.
  std::size_t attempt_start = 0;      // The events before this one are from before a restart.
  std::vector<OriginStep> steps;      // Why, in the order in which it was decided.
};

// Picks the event that the others follow from. docs/origin.md gives the method. `judged` is by Event::order.
OriginResult find_origin(const std::vector<Judgement>& judged, const Findings& findings);

}  // namespace checkfail
