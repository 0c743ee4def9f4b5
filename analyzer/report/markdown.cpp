#include "report/markdown.h"

#include <fmt/format.h>

#include <vector>

#include "report/redaction.h"
#include "search/pattern.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail::markdown {
namespace {

std::string shareable(std::string_view text) {
  return printable(redact_clipped(text));
}

// A run of backticks longer than any in the text.
std::string ticks_around(std::string_view text, std::size_t fewest) {
  std::string ticks(fewest, '`');
  while (contains(text, ticks)) ticks += '`';
  return ticks;
}

std::string span(std::string_view safe) {
  const std::string ticks = ticks_around(safe, 1);
  const std::string pad = ticks.size() > 1 ? " " : "";
  return trim(safe).empty() ? "" : ticks + pad + std::string(trim(safe)) + pad + ticks;
}

std::string block(std::string_view safe, std::string_view language) {
  const std::string ticks = ticks_around(safe, 3);
  return fmt::format("{}{}\n{}\n{}\n\n", ticks, language, safe, ticks);
}

bool may_name_a_commit(std::string_view word) {
  static const Pattern hexadecimal(R"(\b[0-9a-f]{7,64}\b)");
  for (Match match = hexadecimal.find(word); match; match = hexadecimal.find(word, match.end())) {
    if (match[0].find_first_of("abcdef") != std::string_view::npos) return true;
  }
  return false;
}

// Issue trackers find mentions, references and links after unescaping, so only a code span neutralises such a word.
std::string inert(std::string_view word) {
  static const Pattern active(R"([\\`*_\[\]<>&#@|~$!]|://|(?i:www\.|mailto:)|^[-+=]|\w-\d|:[\w+-]+:)");
  if (!contains(word, " ") && !active.matches(word) && !may_name_a_commit(word)) return std::string(word);
  const std::size_t end = word.find_last_not_of(".,;:") + 1;
  return span(word.substr(0, end)) + std::string(word.substr(end));
}

}  // namespace

std::string code(std::string_view text) {
  return span(collapse_space(shareable(text)));
}

std::string prose(std::string_view text) {
  static const Pattern own_span(R"re(^([("]?)`([^`]*[^` ][^`]*)`([.,;:)"?]*|'s)$)re");
  const std::string safe = collapse_space(shareable(text));
  std::vector<std::string> words;
  for (const std::string_view word : words_and_code(safe)) {
    const Match match = own_span.find(word);
    words.push_back(match ? fmt::format("{}{}{}", match[1], span(match[2]), match[3]) : inert(word));
  }
  return join(words, " ");
}

std::string fenced(std::string_view text, std::string_view language, std::size_t longest, std::size_t max_line_bytes) {
  const std::string safe = shareable(text);
  std::vector<std::string> lines;
  for (const std::string_view line : split(safe, '\n')) lines.push_back(clip(line, max_line_bytes));
  return block(clip(join(lines, "\n"), longest), language);
}

std::string fix(const Fix& fix) {
  std::string text = prose(fix.text) + "\n\n";
  if (!fix.warning.empty()) text += "**Warning:** " + prose(fix.warning) + "\n\n";
  if (!fix.command.empty()) {
    const RedactedCommand command = redact_command(printable(fix.command));
    text += block(command.text, "sh");
    if (!command.runs) text += "Sensitive values in this command are redacted. Restore them before you run it.\n\n";
  }
  return fix.tried.empty() ? text : fmt::format("{}**Tried:** {}.\n\n", text, prose(fix.tried));
}

std::string folded(const std::string& content) {
  return "<details><summary>Details</summary>\n\n" + content + "\n</details>\n\n";
}

std::string shortened(const std::string& text, std::size_t max_bytes) {
  static const Pattern fence("^(`{3,})[a-z]*$");
  constexpr std::string_view note = "\n(The rest is left out for length.)\n";
  if (text.size() <= max_bytes) return text;
  if (max_bytes < note.size()) return "";
  std::size_t cut = 0;
  std::string_view open_fence;
  bool in_details = false;
  for (const std::string_view line : split(std::string_view(text).substr(0, max_bytes - note.size()), '\n')) {
    if (const Match match = fence.find(line); match && (open_fence.empty() || line == open_fence))
      open_fence = open_fence.empty() ? match[1] : "";
    if (!open_fence.empty()) continue;
    in_details = line.starts_with("<details>") || (in_details && line != "</details>");
    if (line.empty() && !in_details) cut = static_cast<std::size_t>(line.data() - text.data());
  }
  return text.substr(0, cut).append(note);
}

}  // namespace checkfail::markdown
