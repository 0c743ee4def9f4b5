#pragma once

#include <string>
#include <string_view>

namespace checkfail {

void append_utf8(std::string& text, char32_t code_point);

// The number of code points.
std::size_t width_of(std::string_view text);

// Returns valid UTF-8 that is safe to print to a terminal. Invalid bytes, control characters other than newline and
// tab, and bidirectional control characters all become U+FFFD.
std::string printable(std::string_view text);

// At most about `limit` bytes: both ends of the text, around " [...] ". Never splits a character.
std::string clip(std::string_view text, std::size_t limit);

// The nearest offset at or before `offset` where a character begins.
std::size_t character_start(std::string_view text, std::size_t offset);

}  // namespace checkfail
