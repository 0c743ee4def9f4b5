#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace checkfail::test {

inline std::string random_text(std::mt19937& random, std::string_view alphabet, std::size_t length) {
  std::string text;
  while (text.size() < length) text += alphabet[random() % alphabet.size()];
  return text;
}

// One to six pieces in a row. It may not compile.
inline std::string random_pattern(std::mt19937& random, const std::vector<std::string>& pieces) {
  std::string source;
  for (auto count = 1 + random() % 6; count > 0; --count) source += pieces[random() % pieces.size()];
  return source;
}

}  // namespace checkfail::test
