#pragma once

#include <string>
#include <vector>

#include "model/event.h"
#include "rulebook/rules.h"

namespace checkfail {

// Returns the first few sentences of the event's own message that tell the reader what to do.
std::vector<std::string> advice_in(const Event& event, const Rulebook& book);

}  // namespace checkfail
