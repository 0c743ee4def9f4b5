#pragma once

#include <cstddef>

namespace checkfail {

// Removes escape sequences (colours, cursor movement, titles, links) and NULs in place, and returns the new size.
// Newlines are always kept.
std::size_t strip_terminal_codes(char* text, std::size_t size);

}  // namespace checkfail
