#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace checkfail {

// Returns an RE2 pattern that matches everything `pattern` does but treats all digits alike: `CUDA 12` becomes
// `CUDA \d\d`. Returns `pattern` itself if it already does so, and std::nullopt if its syntax makes that uncertain.
std::optional<std::string> digit_blind(std::string_view pattern);

}  // namespace checkfail
