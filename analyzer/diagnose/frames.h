#pragma once

#include "model/diagnosis.h"
#include "rulebook/rules.h"

namespace checkfail {

// Attaches the adjacent stack trace to an origin that has none, marks the frames to fold, and picks the innermost
// unfolded frame and the innermost frame in user code.
void read_frames(Diagnosis& diagnosis, const std::vector<Event>& events, const Rulebook& book);

}  // namespace checkfail
