#include "triage/input/excerpt.h"

#include <algorithm>
#include <array>

#include "input/terminal_codes.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail::triage {
namespace {

constexpr std::size_t max_kept_bytes = 65536;
constexpr std::size_t max_shown_bytes = 240;
constexpr std::size_t max_origin_bytes = 900;

// The part of a long or redrawn line that matters.
std::string shorten(std::string_view line, std::string_view message) {
  constexpr std::size_t sought = 24;
  constexpr std::size_t lead = 160;
  std::size_t at = message.empty() ? std::string_view::npos : line.find(message.substr(0, sought));
  const std::size_t redrawn = line.rfind('\r', at) + 1;
  line = line.substr(redrawn, line.find('\r', redrawn) - redrawn);
  if (at == std::string_view::npos) return clip(line, message.empty() ? max_shown_bytes : max_origin_bytes);
  at -= redrawn;
  if (line.size() <= max_origin_bytes || at <= lead) return clip(line, max_origin_bytes);
  return "[...] " + clip(line.substr(character_start(line, at - lead)), max_origin_bytes);
}

}  // namespace

Lines read_lines(Source& text, std::int64_t first, std::int64_t last) {
  Lines lines{std::max<std::int64_t>(first, 1)};
  std::array<char, 65536> buffer;
  std::int64_t number = 1;
  std::size_t line_start = 0;
  bool cut = false;
  while (number <= last) {
    std::string_view block(buffer.data(), text.read(buffer.data(), buffer.size()));
    if (block.empty()) break;
    while (!block.empty() && number <= last) {
      const std::size_t end = std::min(block.find('\n'), block.size());
      if (number >= first && !cut) lines.text += block.substr(0, end);
      if (!cut && lines.text.size() - line_start > max_kept_bytes) {
        // At a space, since half a secret would not be redacted.
        const std::size_t space = lines.text.rfind(' ', line_start + max_kept_bytes);
        lines.text.resize(space == std::string::npos ? line_start : std::max(space, line_start));
        lines.text += " [...]";
        cut = true;
      }
      if (end == block.size()) break;
      if (number++ >= first) lines.text += '\n';
      line_start = lines.text.size();
      cut = false;
      block.remove_prefix(end + 1);
    }
  }
  lines.text.resize(trim_end(lines.text).size());
  return lines;
}

Lines narrow(const Lines& lines, std::int64_t first, std::int64_t last) {
  Source text = Source::of_text(lines.text);
  Lines part = read_lines(text, first - lines.first + 1, last - lines.first + 1);
  part.first += lines.first - 1;
  return part;
}

std::string without_terminal_codes(std::string text) {
  text.resize(strip_terminal_codes(text.data(), text.size()));
  if (!contains(text, "\r")) return text;
  std::string result;
  for (std::string_view line : split(text, '\n')) {
    while (line.ends_with('\r')) line.remove_suffix(1);
    result.append(line).append("\n");
  }
  result.pop_back();
  return result;
}

std::string tidy_lines(const Lines& lines, std::int64_t origin, std::string_view message) {
  std::string result;
  std::int64_t number = lines.first;
  for (const std::string_view line : split(lines.text, '\n'))
    result.append(shorten(line, number++ == origin ? message : "")).append("\n");
  result.pop_back();
  return printable(result);
}

}  // namespace checkfail::triage
