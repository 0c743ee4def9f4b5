#include "history/wording.h"

#include <algorithm>

#include "text/strings.h"

namespace checkfail::history {

bool is_listed(const Rulebook& book, std::string_view table, std::string_view text) {
  for (const std::string& id : {"project-" + std::string(table), std::string(table)}) {
    const Table* rule = find_rule(book.tables, id);
    if (const auto value = rule != nullptr ? rule->find(text) : std::nullopt) return *value == "yes";
  }
  return false;
}

std::string own_text(std::string_view post) {
  static const Pattern hidden(R"((?s)<!--.*?-->)");
  const std::string visible = hidden.replace_all(post, "");
  std::vector<std::string> lines;
  for (const std::string_view line : split(visible, '\n')) {
    if (!trim(line).empty() && !trim(line).starts_with('>')) lines.emplace_back(trim_end(line));
  }
  return join(lines, "\n");
}

std::vector<std::string> sentences_of(std::string_view post) {
  constexpr std::size_t max_prose_bytes = 6000;
  static const Pattern block(R"((?s)```.*?(?:```|$)|~~~.*?(?:~~~|$))");
  static const Pattern end(R"(([.!?]) +)");
  static const Pattern apostrophe(R"(\xe2\x80\x99)");
  const std::string prose = block.replace_all(own_text(post), "\n").substr(0, max_prose_bytes);
  const std::string lines = end.replace_all(apostrophe.replace_all(prose, "'"), "\\1\n");
  std::vector<std::string> sentences;
  for (const std::string_view line : split(lines, '\n')) {
    if (!trim(line).empty()) sentences.push_back(collapse_space(line));
  }
  return sentences;
}

bool says(const Rulebook& book, std::string_view table, std::string_view post) {
  return std::ranges::any_of(sentences_of(post),
                             [&](const std::string& sentence) { return is_listed(book, table, sentence); });
}

}  // namespace checkfail::history
