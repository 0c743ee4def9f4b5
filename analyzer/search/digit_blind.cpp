#include "search/digit_blind.h"

#include <algorithm>

#include "text/strings.h"

namespace checkfail {
namespace {

// Quoted text, and the octal and hexadecimal escapes that may stand for a digit.
bool hides_digits(std::string_view escape) {
  return escape.size() < 2 || escape[1] == 'Q' || is_digit(escape[1]) || escape.starts_with("\\x3") ||
         escape.starts_with("\\x{");
}

// The length of the escape, repeat count, group name or single character that begins the text.
std::size_t token_size(std::string_view rest, bool in_class) {
  const auto through = [&](std::string_view end) { return std::min(rest.find(end), rest.size()) + end.size(); };
  if (rest[0] == '\\') return rest.starts_with("\\x") ? 4 : 2;
  if (in_class) return rest.starts_with("[:") && contains(rest, ":]") ? through(":]") : 1;
  if (rest.starts_with("(?P<") || rest.starts_with("(?<")) return through(">");
  if (rest[0] != '{' || rest.size() < 3 || !is_digit(rest[1])) return 1;
  // Anything else in braces is plain text to RE2, as is a count with a leading zero or of ten digits.
  const std::string_view inside = rest.substr(1, through("}") - 2);
  const std::vector<std::string_view> counts = split(inside, ',');
  const auto is_count = [](std::string_view count) {
    return count.size() <= 4 && std::ranges::all_of(count, is_digit) && (count.size() < 2 || count[0] != '0');
  };
  return contains(rest, "}") && counts.size() <= 2 && std::ranges::all_of(counts, is_count) ? inside.size() + 2 : 1;
}

// Moves a character class from `rest` to `result`. Returns false if it cannot be made to treat all digits alike.
bool take_class(std::string_view& rest, std::string& result) {
  const bool negated = rest.starts_with("[^");
  const std::size_t first = negated ? 2 : 1;
  bool some_digits = false;
  std::size_t at = first;
  while (at < rest.size() && (at == first || rest[at] != ']')) {
    const std::string_view member = rest.substr(at);
    if (member[0] == '\\' && hides_digits(member)) return false;
    const bool all_digits = member.starts_with("0-9") && rest[at - 1] != '-';
    some_digits = some_digits || (!all_digits && is_digit(member[0]));
    at += all_digits ? 3 : token_size(member, true);
  }
  if (at >= rest.size() || (some_digits && negated)) return false;
  const std::string_view whole = rest.substr(0, at + 1);
  result += some_digits ? "(?:" + std::string(whole) + "|\\d)" : std::string(whole);
  rest.remove_prefix(whole.size());
  return true;
}

}  // namespace

std::optional<std::string> digit_blind(std::string_view pattern) {
  std::string result;
  while (!pattern.empty()) {
    if (pattern[0] == '[') {
      if (!take_class(pattern, result)) return std::nullopt;
      continue;
    }
    if (pattern[0] == '\\' && hides_digits(pattern)) return std::nullopt;
    const std::string_view token = pattern.substr(0, token_size(pattern, false));
    result += is_digit(token[0]) ? "\\d" : token;
    pattern.remove_prefix(token.size());
  }
  return result;
}

}  // namespace checkfail
