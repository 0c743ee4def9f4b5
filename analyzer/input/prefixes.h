#pragma once

#include <string_view>

#include "model/line.h"

namespace checkfail {

// Removes the prefixes that launchers, containers, CI systems and journals put before each line, however they
// are stacked, and records the output stream that they name. The program's own text is kept, with its indentation.
void strip_prefixes(Line& line);

// Returns the rank in a log file's path, for launchers that write one file per rank; std::nullopt if there is none.
std::optional<int> rank_of_file(std::string_view path);

}  // namespace checkfail
