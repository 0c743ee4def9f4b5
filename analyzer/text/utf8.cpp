#include "text/utf8.h"

#include <algorithm>
#include <array>

#include "text/strings.h"

namespace checkfail {
namespace {

constexpr char32_t replacement = 0xFFFD;

bool is_continuation(char c) {
  return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U;
}

// Consumes and returns one character; returns the replacement character for an invalid byte.
char32_t take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const std::size_t more = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < more) return replacement;
  char32_t value = lead & (0x3FU >> more);
  for (std::size_t i = 0; i < more; ++i) {
    if (!is_continuation(text[i])) return replacement;
    value = value << 6U | (static_cast<unsigned char>(text[i]) & 0x3FU);
  }
  text.remove_prefix(more);
  constexpr std::array<char32_t, 4> smallest{0, 0x80, 0x800, 0x10000};
  return value < smallest.at(more) ? replacement : value;
}

bool steers(char32_t c) {
  return (c < 0x20 && c != '\n' && c != '\t') || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
         (c >= 0x2066 && c <= 0x2069);
}

}  // namespace

void append_utf8(std::string& text, char32_t code_point) {
  if (code_point > 0x10FFFF || (code_point >= 0xD800 && code_point <= 0xDFFF)) code_point = replacement;
  if (code_point < 0x80) {
    text += static_cast<char>(code_point);
    return;
  }
  const unsigned more = code_point >= 0x10000 ? 3 : code_point >= 0x800 ? 2 : 1;
  text += static_cast<char>((0xFF80U >> more) | (code_point >> (6 * more)));
  for (unsigned i = more; i-- > 0;) text += static_cast<char>(0x80U | ((code_point >> (6 * i)) & 0x3FU));
}

std::size_t width_of(std::string_view text) {
  return text.size() - count_bytes(text, [](char c) { return is_continuation(c); });
}

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (true) {
    const std::string_view plain(text.begin(), std::ranges::find_if(text, [](char c) { return c < ' ' || c > '~'; }));
    result += plain;
    text.remove_prefix(plain.size());
    if (text.empty()) break;
    const char32_t c = take_character(text);
    append_utf8(result, steers(c) ? replacement : c);
  }
  return result;
}

std::size_t character_start(std::string_view text, std::size_t offset) {
  for (int back = 0; back < 3 && offset > 0 && offset < text.size() && is_continuation(text[offset]); ++back) --offset;
  return offset;
}

std::string clip(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string(text);
  const std::size_t tail = limit / 3;
  return std::string(text.substr(0, character_start(text, limit - tail))) + " [...] " +
         std::string(text.substr(character_start(text, text.size() - tail)));
}

}  // namespace checkfail
