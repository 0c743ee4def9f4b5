#pragma once

#include <string>

#include "diagnose/judgement.h"
#include "model/findings.h"
#include "rulebook/rules.h"

namespace checkfail {

// Returns the id of the framework that crashed; empty if unknown. The origin, which may be null, takes precedence over
// the rest of the text.
std::string choose_framework(const Rulebook& book, const Findings& findings, const Judgement* origin);

// Returns the frameworks on top of that one which the origin passes through, outermost first, or else which the log
// shows by several markers. One mention may be only a line in a list of packages.
std::vector<Layer> layers_of(const Rulebook& book, const Findings& findings, const Judgement* origin);

}  // namespace checkfail
