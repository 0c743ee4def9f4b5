#pragma once

#include <string_view>
#include <vector>

#include "search/literal_set.h"

namespace checkfail {

// Returns literals such that every match of an RE2 pattern contains at least one; empty if no literal is required.
// The pattern is not compiled. The literals leave out the characters that JSON and HTML escape (quotes,
// angle brackets, ampersands, inner backslashes), so they are also found in text that is still escaped.
std::vector<Literal> required_literals(std::string_view pattern);

}  // namespace checkfail
