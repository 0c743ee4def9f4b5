#include "input/unwrapper.h"

#include "input/escapes.h"
#include "input/paste/markdown.h"
#include "input/prefixes.h"
#include "input/terminal_codes.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail {
namespace {

constexpr int max_wrapping_depth = 3;

// A progress bar prints no newline, so the next message stands on its line. Returns where that begins, or 0.
std::size_t end_of_progress_bar(std::string_view text) {
  static const Pattern bar(
      R"([\d?](?:it/s|s/it)(?:(?:, [^\]]{0,200})?\]|\b)([\[|]? ?(?:[A-Za-z/]|\d{2,4}[-/]\d\d[-/]).* ))");
  const Match match = contains(text, "it/s") || contains(text, "s/it") ? bar.find(text) : Match();
  if (!match) return 0;
  const auto end = static_cast<std::size_t>(match[1].data() - text.data());
  return text[end - 1] == ']' || text[end] == '[' ? end : 0;
}

}  // namespace

Unwrapper::Unwrapper(std::string_view file, std::string_view start, std::function<void(const Line&)> receiver)
    : rich_(std::move(receiver)),
      file_rank_(rank_of_file(file)),
      has_labels_(!has_stray_label(start)),
      joiner_([this](std::string_view text, std::int64_t number) {
        unwrap(text, Line{.number = number, .rank = file_rank_}, 0);
      }) {}

void Unwrapper::add(std::string_view raw, std::int64_t number) {
  while (raw.ends_with('\r')) raw.remove_suffix(1);
  const std::optional<std::string> visible = comments_.remove_from(raw, number);
  joiner_.add(visible ? *visible : raw, number);
}

void Unwrapper::flush() {
  joiner_.flush();
  rich_.flush();
}

// A carriage return starts a new line: that is how progress bars redraw themselves.
void Unwrapper::unwrap(std::string_view text, const Line& writer, int depth) {
  if (!contains(text, "\n") && !contains(text, "\r")) return unwrap_segment(text, writer, depth);
  for (const std::string_view line : split(text, '\n')) {
    for (const std::string_view segment : split(line, '\r')) {
      if (!segment.empty() || line.empty()) unwrap_segment(segment, writer, depth);
    }
  }
}

void Unwrapper::unwrap_segment(std::string_view text, Line line, int depth) {
  const std::optional<std::string> repaired = undo_web_damage(text);
  const Unfenced unfenced = split_fences(strip_quoting(repaired ? *repaired : text));
  if (unfenced.fence_before) pass_fence(line.number);

  line.passage = fences_;
  line.quoted = text.starts_with('>');
  line.text = unfenced.text;
  strip_prefixes(line, has_labels_);
  std::optional<std::string> inner;
  if (depth < max_wrapping_depth) inner = unwrap_json_record(line.text);
  if (depth < max_wrapping_depth && !inner) inner = unescape_newlines(line.text);
  if (inner) {
    inner->resize(strip_terminal_codes(inner->data(), inner->size()));
    line.text.clear();
    unwrap(*inner, line, depth + 1);
  } else if (const std::size_t end = depth < max_wrapping_depth ? end_of_progress_bar(line.text) : 0) {
    const std::string message = line.text.substr(end);
    line.text.resize(end);
    rich_.add(line);
    unwrap_segment(message, line, depth + 1);
  } else if (!line.text.empty() || !(unfenced.fence_before || unfenced.fence_after)) {
    if (auto plain = strip_markup(line.text); plain && *plain != line.text) {
      line.text = std::move(*plain);
      strip_prefixes(line, has_labels_);
    }
    rich_.add(line);
  }
  if (unfenced.fence_after) pass_fence(line.number);
}

void Unwrapper::pass_fence(std::int64_t number) {
  rich_.add({.number = number, .passage = ++fences_, .fence = true});
}

}  // namespace checkfail
