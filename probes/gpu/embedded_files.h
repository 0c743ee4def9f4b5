#pragma once

#include <string_view>
#include <utility>
#include <vector>

namespace checkfail {

// The name and bytes of the library that probes/inert_driver/ builds.
std::vector<std::pair<std::string_view, std::string_view>> inert_driver_files();

}  // namespace checkfail
