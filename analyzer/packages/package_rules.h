#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace checkfail {

// Looks a key up in one of the rules' tables. Those that this directory reads are in rules/packages/.
using LookUp = std::function<std::optional<std::string>(std::string_view table, std::string_view key)>;

}  // namespace checkfail
