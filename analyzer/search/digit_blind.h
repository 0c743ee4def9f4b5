#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace checkfail {

// An RE2 pattern that matches all that this one does, and cannot tell one digit from another. It is the same text if
// this one cannot either. Nothing if its syntax leaves that in doubt.
std::optional<std::string> digit_blind(std::string_view pattern);

}  // namespace checkfail
