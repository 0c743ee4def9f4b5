#pragma once

#include <vector>

#include "diagnose/judgement.h"
#include "diagnose/origin.h"
#include "model/diagnosis.h"

namespace checkfail {

// Every event but the origin, with those of one kind told together.
std::vector<RelatedEvents> group_related(const std::vector<Judgement>& judged, const OriginResult& found,
                                         const Context& context);

}  // namespace checkfail
