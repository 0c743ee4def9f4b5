#pragma once

#include "triage/groups.h"

namespace checkfail::triage {

// Gives each crash group the solved issues with the same crash, from any group or period, and the last of them to be
// closed.
void find_solutions(Triage& triage);

}  // namespace checkfail::triage
