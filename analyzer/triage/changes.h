#pragma once

#include "triage/groups.h"

// What has changed over time.

namespace checkfail::triage {

// Sets each crash group's status, and lists the baseline's groups that no longer occur. A group is known by its event
// or by any of its fingerprints, whatever its cause, since rules change between releases and fingerprints do not.
void compare_with(const Baseline& baseline, Triage& triage);

// Counts each group's reports from after its issue was closed. That issue may be in the baseline only, which may be
// null.
void mark_returns(Triage& triage, const Baseline* baseline);

}  // namespace checkfail::triage
