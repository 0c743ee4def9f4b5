#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "input/source.h"
#include "triage/report.h"

namespace checkfail::triage {

// Returns lines `first` to `last` of a text of any length, or those of them that exist. A huge line is truncated at a
// space.
Lines read_lines(Source& text, std::int64_t first, std::int64_t last);

// Returns the part of `lines` from line number `first` to `last`.
Lines narrow(const Lines& lines, std::int64_t first, std::int64_t last);

// The text without terminal codes and carriage returns at the ends of lines.
std::string without_terminal_codes(std::string text);

// Returns the lines as a terminal would have shown them: printable, and each short enough to display. In line `origin`,
// the part that contains `message` is kept.
std::string tidy_lines(const Lines& lines, std::int64_t origin, std::string_view message);

}  // namespace checkfail::triage
