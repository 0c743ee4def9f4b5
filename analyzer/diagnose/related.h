#pragma once

#include <vector>

#include "diagnose/judgement.h"
#include "diagnose/origin.h"
#include "model/diagnosis.h"

namespace checkfail {

// Returns every event except the origin, grouped by kind.
std::vector<RelatedEvents> group_related(const std::vector<Judgement>& judged, const OriginResult& found,
                                         const Context& context);

}  // namespace checkfail
