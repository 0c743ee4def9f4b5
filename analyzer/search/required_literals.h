#pragma once

#include <string_view>
#include <vector>

#include "search/literal_set.h"

namespace checkfail {

// Literals of which every match of an RE2 pattern holds at least one; none if the pattern requires no literal.
// The pattern is not compiled. The literals leave out the characters that JSON and HTML escape (quotes,
// angle brackets, ampersands, inner backslashes), so they are also found in text that is still wrapped.
std::vector<Literal> required_literals(std::string_view pattern);

}  // namespace checkfail
