#include "text/strings.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>

namespace checkfail {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (c == b[j] ? 0 : 1)});
      diagonal = row[j + 1];
      row[j + 1] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string lowered(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string collapse_space(std::string_view text) {
  std::string result(trim(text));
  char* kept = result.data();
  bool after_space = false;
  for (const char c : result) {
    const bool space = is_space(c);
    *kept = space ? ' ' : c;
    kept += space && after_space ? 0 : 1;
    after_space = space;
  }
  result.resize(static_cast<std::size_t>(kept - result.data()));
  return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

namespace {

// Returns the last offset of the code span that opens at `at`, or `at` if none opens there or it is not closed soon.
std::size_t end_of_code(std::string_view text, std::size_t at) {
  constexpr std::size_t max_code_bytes = 160;
  const std::string_view rest = text.substr(at, max_code_bytes);
  if (rest[0] == '`') return rest.find('`', 1) == std::string_view::npos ? at : at + rest.find('`', 1);
  if ((rest[0] != '(' && rest[0] != '[') || at == 0 || !is_word(text[at - 1])) return at;
  int depth = 0;
  for (std::size_t i = 0; i < rest.size(); ++i) {
    if (rest[i] == '(' || rest[i] == '[') ++depth;
    if ((rest[i] == ')' || rest[i] == ']') && --depth == 0) return at + i;
  }
  return at;
}

}  // namespace

std::vector<std::string_view> words_and_code(std::string_view sentence) {
  std::vector<std::string_view> words;
  for (std::size_t begin = 0, end = 0; begin < sentence.size(); begin = ++end) {
    while (end < sentence.size() && sentence[end] != ' ') end = end_of_code(sentence, end) + 1;
    words.push_back(sentence.substr(begin, end - begin));
  }
  return words;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (std::size_t i = 0; i < parts.size(); ++i) result.append(i > 0 ? separator : "").append(parts[i]);
  return result;
}

std::optional<std::int64_t> to_integer(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (hexadecimal) text.remove_prefix(2);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, hexadecimal ? 16 : 10);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

bool fits_glob(std::string_view glob, std::string_view name) {
  return glob.ends_with('*') ? name.starts_with(glob.substr(0, glob.size() - 1)) : glob == name;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr std::size_t max_word_bytes = 100;
  if (word.size() > max_word_bytes) return "";
  std::size_t limit = std::max<std::size_t>(2, word.size() / 3) + 1;
  std::string best;
  for (const std::string& candidate : candidates) {
    const bool part = word.size() >= 4 && contains(candidate, word);
    const std::size_t distance = std::min(edit_distance(word, candidate), part ? std::size_t{2} : limit);
    if (distance < limit) {
      limit = distance;
      best = candidate;
    }
  }
  return best.empty() ? "" : "; did you mean '" + best + "'?";
}

std::string shell_quote(std::string_view word) {
  const auto plain = [](char c) { return is_word(c) || contains("@%+=:,./-", std::string_view(&c, 1)); };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return std::string(word);
  std::string result = "'";
  for (const char c : word) result += c == '\'' ? "'\\''" : std::string(1, c);
  return result + "'";
}

std::string shell_path(std::string_view paths) {
  if (!paths.starts_with("~/") && !contains(paths, ":~/")) return shell_quote(paths);
  std::vector<std::string> words;
  for (const std::string_view path : split(paths, ':'))
    words.push_back(path.starts_with("~/") ? "\"$HOME\"" + shell_quote(path.substr(1)) : shell_quote(path));
  return join(words, ":");
}

std::size_t hash_without_digits(std::string_view text) {
  std::size_t hash = 0;
  for (const char c : text.substr(0, 200))
    hash = is_digit(c) || is_space(c) ? hash : hash * 31 + static_cast<unsigned char>(c);
  return hash;
}

}  // namespace checkfail
