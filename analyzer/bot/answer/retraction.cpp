#include "bot/answer/retraction.h"

#include <algorithm>
#include <set>

#include "bot/answer/comment.h"
#include "bot/answer/earlier_issues.h"
#include "bot/answer/verdict.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

using Words = std::set<std::string, std::less<>>;

// Markdown escapes fall between words, so they do not affect the result.
Words words_in(std::string_view text) {
  static const Pattern word(R"([0-9A-Za-z\x80-\xff]+)");
  Words words;
  for (Match match = word.find(text); match; match = word.find(text, match.end())) words.emplace(match[0]);
  return words;
}

// The words that can be the reporter's: all those of a quoted block, and elsewhere those with a digit. The rest is the
// bot's own wording, which changes between releases. The marker and the links to other issues are its own too.
Words words_of_comment(std::string_view comment) {
  Words words;
  std::string_view fence;  // That of the quoted block that is open.
  for (const std::string_view line : split(comment, '\n')) {
    if (fence.empty() && line.starts_with("```") && trim(line).ends_with("`text")) {
      fence = line.substr(0, line.find('t'));
    } else if (trim(line) == fence) {
      fence = {};
    } else if (!fence.empty()) {
      words.merge(words_in(line));
    } else if (!has_marker(line) && !is_about_earlier_issues(line)) {
      for (const std::string& word : words_in(line)) {
        if (std::ranges::any_of(word, is_digit)) words.insert(word);
      }
    }
  }
  return words;
}

}  // namespace

// Any part of a comment can come from the report, so each word must be accounted for: the reporter's text still has
// it, or the bot would still write it in answer to some number of the replies.
std::optional<std::string> without_retracted_words(const Thread& thread, const std::vector<NamedText>& attachments,
                                                   const Project& project, const std::string& about) {
  constexpr std::size_t max_replies = 30;
  const std::vector<NamedText> posts = reporters_words(thread);
  Words unexplained = words_of_comment(thread.own[0].body);
  const auto is_still_there = [&](const std::string& word) {
    const auto has_it = [&](const NamedText& text) { return contains(text.text, word); };
    return contains(thread.issue.title, word) || std::ranges::any_of(posts, has_it) ||
           std::ranges::any_of(attachments, has_it);
  };
  std::erase_if(unexplained, is_still_there);

  std::string closest;
  std::size_t fewest = unexplained.size() + 1;
  for (std::size_t count = 1; count <= std::min(posts.size(), max_replies); ++count) {
    std::vector<NamedText> texts(posts.begin(), posts.begin() + static_cast<std::ptrdiff_t>(count));
    std::ranges::copy_if(attachments, std::back_inserter(texts), [&](const NamedText& it) { return it.post < count; });
    const std::string comment = write_comment(judge_report(thread.issue.title, texts, project), {}, project, about);
    const Words written = words_in(comment);
    const auto missing = static_cast<std::size_t>(
        std::ranges::count_if(unexplained, [&](const std::string& word) { return !written.contains(word); }));
    if (missing == 0) return std::nullopt;
    if (missing < fewest) closest = comment;
    fewest = std::min(fewest, missing);
  }
  return closest;
}

}  // namespace checkfail::bot
