#pragma once

#include <string_view>

#include "model/line.h"

namespace checkfail {

// Removes the prefixes that launchers, containers, CI systems and journals put before each line, however they
// are stacked, and records the output stream that they name. The program's own text is kept, with its indentation.
// `labels` says whether "12: " is srun's label for a task.
void strip_prefixes(Line& line, bool labels = true);

constexpr std::size_t max_label_search_bytes = 65536;  // Of a longer text, too little is known.

// Whether exactly one line of the text, and not its first, begins like such a label, with no word from srun itself.
// That is part of a message, such as "503: busy".
bool has_stray_label(std::string_view text);

// Returns the rank in a log file's path, for launchers that write one file per rank; std::nullopt if there is none.
std::optional<int> rank_of_file(std::string_view path);

}  // namespace checkfail
