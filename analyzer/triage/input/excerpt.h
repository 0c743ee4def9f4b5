#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "input/source.h"
#include "triage/report.h"

namespace checkfail::triage {

// The lines from `first` to `last` of a text of any length, as far as it has them. Of a huge line only the start
// is kept, up to a space.
Lines read_lines(Source& text, std::int64_t first, std::int64_t last);

// Some of those lines.
Lines narrow(const Lines& lines, std::int64_t first, std::int64_t last);

// The text without terminal codes and carriage returns at the ends of lines.
std::string without_terminal_codes(std::string text);

// Lines as a person would have seen them: printable, and each short enough to show. In the line `origin`, the part
// that is kept is the one with `message`.
std::string tidy_lines(const Lines& lines, std::int64_t origin, std::string_view message);

}  // namespace checkfail::triage
