#pragma once

#include <vector>

#include "diagnose/judgement.h"
#include "model/diagnosis.h"

namespace checkfail {

// Returns the origin's causes, best first, each with its confidence, evidence and fixes. Only the observations in the
// context can confirm one.
std::vector<Cause> weigh_causes(const Judgement& origin, const Context& context);

// Returns every cause that the observations in the context confirm, regardless of the log.
std::vector<Cause> causes_shown_by_probes(Context context);

}  // namespace checkfail
