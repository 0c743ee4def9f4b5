#pragma once

#include <string_view>
#include <vector>

#include "collect/fact_reader.h"
#include "input/scanner.h"
#include "rulebook/matcher.h"

namespace checkfail {

// Finds the places in a block that the parsers or the fact reader must see.
std::vector<Trigger> find_triggers(std::string_view block, const Matcher& matcher, const FactReader& facts);

}  // namespace checkfail
