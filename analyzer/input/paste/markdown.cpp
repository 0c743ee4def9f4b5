#include "input/paste/markdown.h"

#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail {

std::string_view strip_quoting(std::string_view line) {
  static const Pattern quoting(R"(^ {0,3}(?:>(?: |$))+)");
  // The border of a terminal's pane. In rich's boxes, a space and then a path or code follow the border.
  static const Pattern border(R"(^│(?:\S|\s*File "))");
  if (line.starts_with("│") && border.matches(line)) line.remove_prefix(std::string_view("│").size());
  const Match match = contains(line.substr(0, 4), ">") ? quoting.find(line) : Match();
  return match ? line.substr(match.end()) : line;
}

Unfenced split_fences(std::string_view line) {
  static const Pattern opening(R"(^\s*(?:`{3,}|</?(?:pre|code)>)(?:[\w+-]{1,20}\s*$)?|^~{3,4}[a-z]*\s*$)");
  static const Pattern closing(R"((?:`{3,}|</(?:pre|code)>)\s*$)");
  Unfenced result{line};
  if (!contains(line, "```") && !line.starts_with("~~~") && !contains(line, "pre>") && !contains(line, "code>"))
    return result;
  if (const Match match = opening.find(result.text)) {
    result.fence_before = true;
    result.text.remove_prefix(match.end());
  }
  // Backticks that close a span of the same line end no block. Programs quote that way too.
  if (const Match match = closing.find(result.text); match && !contains(result.text.substr(0, match.begin()), "```")) {
    result.fence_after = true;
    result.text = result.text.substr(0, match.begin());
  }
  return result;
}

std::optional<std::string> strip_markup(std::string_view line) {
  static const Pattern any(R"(^\s*[#*`-]|\*\*|\\[*_]|\]\(http|`\s*$|<br)");
  static const Pattern link(R"(\[([^\[\]]+)\]\(https?://[^)\s]*\))");
  static const Pattern escaped(R"(\*\*\\\*|\\\*\\\*\\\*)");
  static const Pattern lead(R"(^(?:#{1,6} +| ?[*-] +([^\s*-]|\*\*\w)))");
  static const Pattern bold(R"((^|[^*\w(,/\\'"])\*\*([^*\s/\\](?:[^*]|\*[^*])*?)\*\*($|[^*\w/\\]))");  // Not a glob's.
  static const Pattern open_bold(R"(^\*\*([^*\s/]))");
  static const Pattern span(R"(^`([^`]*)`?\s*$|^([^`]*)`\s*$|<br ?/?>$)");
  const auto has = [&](char c) { return line.find(c) != std::string_view::npos; };
  const bool leads = trim(line).starts_with('#') || trim(line).starts_with('-');
  if (!(leads || has('*') || has('`') || has('\\') || contains(line, "](") || contains(line, "<br")) ||
      !any.matches(line))
    return std::nullopt;
  std::string text = escaped.replace_all(link.replace_all(line, R"(\1)"), "***");
  text = bold.replace_all(lead.replace_all(text, R"(\1)"), R"(\1\2\3)");
  return span.replace_all(open_bold.replace_all(text, R"(\1)"), R"(\1\2)");
}

std::optional<std::string> CommentRemover::remove_from(std::string_view line, std::int64_t number) {
  // A program that prints HTML can leave a comment open, and must not hide its own crash so.
  constexpr std::int64_t max_comment_lines = 30;
  static const Pattern whole(R"(<!--.*?-->)");
  if (opened_ > 0 && (number - opened_ > max_comment_lines || line.starts_with("```") || line.starts_with("Traceback")))
    opened_ = 0;
  if (opened_ == 0 && !contains(line, "<!--")) return std::nullopt;
  std::string text = whole.replace_all(opened_ > 0 ? "<!--" + std::string(line) : std::string(line), "");
  const bool stays_open = trim(text).starts_with("<!--");
  opened_ = !stays_open ? 0 : opened_ > 0 ? opened_ : number;
  return stays_open ? "" : text;
}

}  // namespace checkfail
