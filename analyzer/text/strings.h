#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace checkfail {

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
inline bool is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}
inline bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
inline bool is_word(char c) {
  return is_letter(c) || is_digit(c) || c == '_';
}

// Returns how many bytes pass a test. The compiler vectorizes the fixed-length inner loop, whose sum fits in a byte,
// if the test has no branches. A larger `Stretch` suits longer texts.
template <std::uint8_t Stretch = 16, typename Test>
std::size_t count_bytes(std::string_view text, Test test) {
  std::size_t count = 0;
  for (; text.size() >= Stretch; text.remove_prefix(Stretch)) {
    std::uint8_t some = 0;
#pragma GCC unroll 15
    for (std::size_t at = 0; at < Stretch; ++at) some += test(text[at]) ? 1 : 0;
    count += some;
  }
  for (const char c : text) count += test(c) ? 1 : 0;
  return count;
}

inline std::size_t indent_of(std::string_view text) {
  std::size_t indent = 0;
  while (indent < text.size() && is_space(text[indent])) ++indent;
  return indent;
}
inline std::string_view trim_end(std::string_view text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}
inline std::string_view trim(std::string_view text) {
  return trim_end(text.substr(indent_of(text)));
}

std::string lowered(std::string_view text);

// Every run of white space becomes one space, and the ends are trimmed.
std::string collapse_space(std::string_view text);

// Keeps empty parts, so the result is never empty.
std::vector<std::string_view> split(std::string_view text, char separator);

// The words of a sentence whose white space is collapsed. Code is one word, even if it contains spaces: a span in
// backticks, or a call or subscript such as `f(a, b)`.
std::vector<std::string_view> words_and_code(std::string_view sentence);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

// Parses the whole text as a decimal number, or a hexadecimal one after "0x". Returns std::nullopt if it is neither.
std::optional<std::int64_t> to_integer(std::string_view text);

// "1 frame", "2 frames".
std::string counted(std::int64_t count, std::string_view noun);

// Whether `name` equals `glob`, or begins with it up to its trailing `*`.
bool fits_glob(std::string_view glob, std::string_view name);

// Returns "; did you mean 'x'?" for the candidate closest to a mistyped word, or "" if none is close.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

// One word for a POSIX shell, quoted only where it must be.
std::string shell_quote(std::string_view word);

// The same for a path or a list of them, in which a leading "~/" is the home directory.
std::string shell_path(std::string_view paths);

// A hash of the text's first 200 bytes, leaving out digits and spaces. The lines of one log statement mostly share it.
std::size_t hash_without_digits(std::string_view text);

}  // namespace checkfail
