#pragma once

#include <string>
#include <vector>

namespace checkfail {

// Returns a source file's lines; none unless it is a regular file of a reasonable size.
std::vector<std::string> source_lines(const std::string& path);

// Returns the `while` loop that contains a line (from 1), on one line; empty if there is none, or it is not short.
std::string short_loop_around(const std::vector<std::string>& lines, int line);

}  // namespace checkfail
