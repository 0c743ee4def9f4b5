#include "input/terminal_codes.h"

#include <cstring>
#include <string_view>
#include <utility>

namespace checkfail {
namespace {

constexpr char escape = '\x1b';

// The length of the ECMA-48 sequence that begins the text.
std::size_t sequence_length(std::string_view text) {
  const auto within = [&](std::size_t at, char low, char high) {
    return at < text.size() && text[at] >= low && text[at] <= high;
  };
  std::size_t at = 2;
  if (text.starts_with("\x1b[")) {
    while (within(at, '0', '?')) ++at;
    return within(at, '@', '~') ? at + 1 : at;
  }
  if (text.starts_with("\x1b]")) {
    const std::size_t end = text.find_first_of("\a\x1b\n", at);
    if (end == std::string_view::npos || text[end] == '\n') return at;
    return text[end] == '\a' ? end + 1 : end;
  }
  if (within(1, '(', '+') && within(2, '0', '~')) return 3;
  return within(1, '0', '~') ? 2 : 1;
}

// The first escape or NUL from `at` on, or the size. strchrnul looks for both in one pass, but needs a NUL at the end.
std::size_t next_code(char* text, std::size_t at, std::size_t size) {
  const char last = std::exchange(text[size - 1], 0);
  const auto found = static_cast<std::size_t>(strchrnul(text + at, escape) - text);
  text[size - 1] = last;
  return text[found] == 0 || text[found] == escape ? found : size;
}

}  // namespace

std::size_t strip_terminal_codes(char* text, std::size_t size) {
  const std::string_view all(text, size);
  std::size_t kept = 0;
  for (std::size_t at = 0; at < size;) {
    const std::size_t end = next_code(text, at, size);
    if (kept != at) std::memmove(text + kept, text + at, end - at);
    kept += end - at;
    at = end + (end == size || text[end] == 0 ? 1 : sequence_length(all.substr(end)));
  }
  return kept;
}

}  // namespace checkfail
