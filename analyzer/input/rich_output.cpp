#include "input/rich_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "search/pattern.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr std::size_t width_in_a_file = 80;
constexpr std::size_t max_held_bytes = 64UL << 10U;
constexpr std::string_view box_side = "│ ";

// The time is blank if it is that of the record before.
Match find_header(std::string_view text) {
  static const Pattern header(R"(^(?:\[[\d/:. -]{8,26}\] | {11,29})(?:DEBUG   |INFO    |WARNING |ERROR   |CRITICAL) )");
  return text.starts_with('[') || text.starts_with("           ") ? header.find(text) : Match();
}

// Rich moves a word to the next line only if it does not fit, and begins no such line with an indentation.
bool is_wrapped(std::string_view cell, std::string_view next, std::size_t width, bool in_frames) {
  static const Pattern own_line(R"(^(?:  |Traceback |│|╭|╰|"""|During handling|The above exception))");
  static const Pattern exception(R"(^[\w.]+(?:Error|Exception|Interrupt)(?::|$))");
  static const Pattern carets(R"(^[ ~^]+$)");
  if (cell.empty() || next.empty() || cell.starts_with("╰") || own_line.matches(next)) return false;
  if (in_frames && exception.matches(next)) return false;
  if (carets.matches(cell)) return carets.matches(next);
  return width_of(cell) + 1 + width_of(next.substr(0, next.find(' ', 1))) > width;
}

}  // namespace

bool is_rich_row(std::string_view text) {
  return find_header(text) || (text.starts_with("                    ") && text.ends_with("   "));
}

void RichOutput::add(const Line& line) {
  const bool skipped = line.number > std::exchange(last_number_, line.number) + 1;
  if (held_ && (skipped || line.fence || line.stream != held_->stream || held_->text.size() > max_held_bytes)) flush();
  if (begin_record(line) || continue_record(line)) return;
  if (!column_ && continue_frame(line.text)) return;
  flush();
  if (line.text.starts_with(box_side)) {
    held_ = line;
  } else {
    receiver_(line);
  }
}

void RichOutput::flush() {
  release();
  column_.reset();
}

void RichOutput::release() {
  if (held_) receiver_(*held_);
  held_.reset();
  message_end_.reset();
}

void RichOutput::drop_place() {
  if (held_ && message_end_) held_->text.resize(*message_end_);
  message_end_.reset();
}

bool RichOutput::begin_record(const Line& line) {
  const Match header = find_header(line.text);
  if (!header) return false;
  flush();
  // The last column names the logging call. It is as wide as that, and ends at the edge.
  static const Pattern call(R"( (?:[\w.-]+\.py|<[\w-]+>):\d+$)");
  const std::string_view row = trim_end(line.text);
  const Match place = call.find(row);
  const std::size_t end = std::max(header.end(), row.size() - (place ? place[0].size() : 0));
  const std::size_t edge = place ? width_of(row.substr(0, end)) : std::max(width_of(line.text), width_in_a_file);
  column_ = Column{header.end(), edge - std::min(edge, header.end())};
  last_cell_ = trim_end(std::string_view(line.text).substr(header.end(), end - header.end()));
  held_ = line;
  // Other loggers pad the level too. Without a gap, the place may be the end of their message, until a row follows.
  message_end_ = header.end() + last_cell_.size();
  if (!place || *message_end_ < end) drop_place();
  return true;
}

bool RichOutput::continue_record(const Line& line) {
  if (!column_ || !held_ || line.text.find_first_not_of(' ') < column_->start) return false;
  const std::string_view cell =
      trim_end(std::string_view(line.text).substr(std::min(column_->start, line.text.size())));
  if (!cell.empty()) drop_place();
  if (continue_frame(cell)) return true;
  const bool in_frames = held_->text.starts_with("  ") && !find_header(held_->text);
  if (is_wrapped(last_cell_, cell, column_->width, in_frames)) {
    // A word is cut only if it is wider than the column, and then has its lines to itself.
    const bool cut = width_of(last_cell_) >= column_->width && !contains(trim(last_cell_), " ");
    held_->text.append(cut || cell.starts_with(' ') ? "" : " ").append(cell);
  } else {
    release();
    held_ = line;
    held_->text = cell;
  }
  last_cell_ = cell;
  return true;
}

bool RichOutput::continue_frame(std::string_view text) {
  if (!held_ || !held_->text.starts_with(box_side) || !text.starts_with(box_side)) return false;
  static const Pattern path(R"(^│ ((?:/|[A-Za-z]:\\).{0,1000}?)( +)│\s*$)");
  static const Pattern complete(R"(:\d+ in \S)");
  static const Pattern rest(R"(^│ ( ?\S.*?)( +│)\s*$)");
  const Match head = path.find(held_->text);
  const Match tail = head && !complete.matches(head[1]) ? rest.find(text) : Match();
  if (!tail) return false;
  // A word is cut only where it fills the box.
  const bool cut = head[2].size() == 1 && !head[1].ends_with(" in") && !tail[1].starts_with("in ") && tail[1] != "in";
  held_->text = fmt::format("│ {}{}{}{}", head[1], cut || tail[1].starts_with(' ') ? "" : " ", tail[1], tail[2]);
  return true;
}

}  // namespace checkfail
