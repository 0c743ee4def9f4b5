#pragma once

#include "diagnose/judgement.h"
#include "model/diagnosis.h"
#include "model/findings.h"

namespace checkfail {

// How the last run ended. `origin` is null if nothing failed.
Ending ending_of(const Judgement* origin, const Findings& findings);

}  // namespace checkfail
