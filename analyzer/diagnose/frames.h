#pragma once

#include "model/diagnosis.h"
#include "rulebook/context.h"

namespace checkfail {

// Attaches the adjacent stack trace to an origin that has none, gives frames their owners, marks those to fold, and
// picks the innermost unfolded frame and the innermost frame in user code.
void read_frames(Diagnosis& diagnosis, const std::vector<Event>& events, const Context& context);

}  // namespace checkfail
