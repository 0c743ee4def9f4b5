#include "bot/answer/earlier_issues.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "history/wording.h"
#include "report/markdown.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

std::set<std::string> telling_words(std::string_view text, const Rulebook& book) {
  static const Pattern url_or_option(R"(\S+://\S+|(?:^|\s)--?[a-z][\w-]*)");
  static const Pattern word(R"([a-z]\w{2,})");
  const std::string plain = url_or_option.replace_all(lowered(text), " ");
  std::set<std::string> words;
  for (Match match = word.find(plain); match; match = word.find(plain, match.end())) {
    if (!history::is_listed(book, "filler-word", match[0]) && !history::is_listed(book, "advice-word", match[0]))
      words.emplace(match[0]);
  }
  return words;
}

bool share_a_word(std::string_view a, std::string_view b, const Rulebook& book) {
  const std::set<std::string> words = telling_words(a, book);
  return std::ranges::any_of(telling_words(b, book), [&](const std::string& word) { return words.contains(word); });
}

}  // namespace

std::string solved_section(const Duplicate& solved) {
  constexpr std::size_t short_hash = 10;
  const history::Resolution& resolution = *solved.resolution;
  std::string text = fmt::format("**Solved before** in #{}", solved.number);
  if (const auto& change = resolution.change) {
    text +=
        fmt::format(", by [{} {}](<{}>). Check that your version includes it",
                    change->pull_request ? "pull request" : "commit", change->id.substr(0, short_hash), change->url);
  }
  if (!resolution.answer) return text + ".\n\n";
  text += fmt::format(". {} wrote there:\n\n", resolution.answer->by_maintainer ? "A maintainer" : "Its reporter");
  std::vector<std::string> lines;
  for (const std::string_view line : split(resolution.answer->body, '\n'))
    lines.push_back("> " + markdown::prose(line));
  return text + join(lines, "\n>\n") + "\n\n";
}

std::string reported_section(const std::vector<Duplicate>& duplicates) {
  std::vector<std::string> items;
  items.reserve(duplicates.size());
  for (const Duplicate& it : duplicates)
    items.push_back(fmt::format("#{} ({})", it.number, it.resolution ? "solved" : it.closed ? "closed" : "open"));
  return items.empty() ? "" : "**Reported before** with the same error: " + join(items, ", ") + "\n\n";
}

bool is_about_earlier_issues(std::string_view line) {
  return line.starts_with("**Solved before**") || line.starts_with("**Reported before**") || line.starts_with('>');
}

// A quoted log can hold such lines too. That only adds candidates, each of which is checked again.
std::vector<std::int64_t> links_in(std::string_view comment) {
  static const Pattern solved(R"(\n\*\*Solved before\*\* in #(\d{1,9}))");
  static const Pattern reported(
      R"(\n\*\*Reported before\*\*[^#\n]*#(\d{1,9})(?:[^#\n]*#(\d{1,9}))?(?:[^#\n]*#(\d{1,9}))?)");
  std::vector<std::int64_t> numbers;
  if (const Match match = solved.find(comment)) numbers.push_back(*to_integer(match[1]));
  const Match match = reported.find(comment);
  for (std::size_t group = 1; match && group <= 3; ++group) {
    if (const auto number = to_integer(match[group])) numbers.push_back(*number);
  }
  return numbers;
}

bool replaces(const history::Comment& answer, const Fix& fix, const Rulebook& book) {
  if (share_a_word(answer.body, fix.command, book)) return true;
  return std::ranges::any_of(history::sentences_of(answer.body), [&](const std::string& sentence) {
    return history::is_listed(book, "says-not-that", sentence) && share_a_word(sentence, fix.text, book);
  });
}

}  // namespace checkfail::bot
