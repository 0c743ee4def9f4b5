#include "input/paste/hard_wraps.h"

#include <algorithm>
#include <utility>

#include "input/rich_output.h"
#include "search/pattern.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr std::size_t neighbours = 6;
constexpr std::size_t narrowest = 60;
constexpr std::size_t widest = 250;
constexpr std::int64_t max_rich_message_lines = 60;
constexpr std::size_t max_join = 64UL << 10U;

bool begins_a_line(std::string_view text) {
  static const Pattern start(
      R"(^(?:\s*$|\s{2}|\t|[IWEF]\d{4,8} |[IWEF] \S+:\d+\]|\[(?:rank|default|[IWEF]\d* |\d+[:,-]|bt\])|\d{4}-\d\d-\d\d|\{"|> |)"
      R"(Traceback|\*\*\*|```|~~~|File "|frame #|#\d+ |[|+]|│|╭|╰|={4}|-{4}|[\w.]+(?:Error|Exception)(?::|$)|)"
      R"(_{3}|(?:_ ){3}|E {3}|FAILED |Aborted|Killed|Segmentation|terminate called|During handling|The above exception|(?:INFO|WARNING|ERROR)\b))");
  return start.matches(text);
}

// Lines of one logger begin alike, and are often equally long. So do those that srun or CTest labels with a number.
bool begin_alike(std::string_view a, std::string_view b) {
  constexpr std::size_t compared = 5;
  static const Pattern label(R"(^\d{1,3}: )");
  if (!a.empty() && is_digit(a[0]) && label.matches(a) && label.matches(b)) return true;
  if (a.size() < compared || b.size() < compared) return false;
  return std::equal(a.begin(), a.begin() + compared, b.begin(),
                    [](char x, char y) { return x == y || (is_digit(x) && is_digit(y)); });
}

}  // namespace

void WrapJoiner::add(std::string_view text, std::int64_t number) {
  if (number > std::exchange(last_number_, number) + 1) flush();
  lines_.push_back({std::string(text), number, width_of(text)});
  if (lines_.size() - next_ > neighbours) pass_one();
}

void WrapJoiner::flush() {
  while (next_ < lines_.size()) pass_one();
  lines_.clear();
  next_ = 0;
}

bool WrapJoiner::could_continue(std::size_t index) const {
  if (index + 1 >= lines_.size() || lines_[index + 1].number == lines_[index].number) return false;
  const std::string& next = lines_[index + 1].text;
  return !begin_alike(lines_[index].text, next) && !begins_a_line(next);
}

bool WrapJoiner::wrapped(std::size_t index) const {
  const Held& line = lines_[index];
  if (line.width < narrowest || line.width > widest || joined_.size() > max_join) return false;
  // A test runner fills the terminal's width with its rules, its progress and its shortened summaries.
  static const Pattern filled(
      R"(^(?:[=_!-]+ .* [=_!-]+|={20,}|-{20,}|(?:_ )+_?|.* \[ *\d+%\]|(?:SUB)?(?:FAILED|ERROR).*\.\.\.)$)");
  if (contains("=_!- ].", line.text.substr(line.text.size() - 1)) && filled.matches(line.text)) return false;
  // Fast path for a logger's lines.
  if (index + 1 < lines_.size() && begin_alike(line.text, lines_[index + 1].text)) return false;
  if (is_rich_row(line.text)) return false;
  bool edge_seen = line.width == 80 || line.width == 120;  // Common widths need no second line as evidence.
  for (const int step : {-1, 1}) {
    for (std::size_t other = index + step; other < lines_.size(); other += step) {
      const Held& near = lines_[other];
      if (near.width == 0 || near.text.starts_with("```")) break;  // Prose beyond the paste may be wider.
      if (near.width > line.width) return false;
      edge_seen = edge_seen || (near.width == line.width && near.text != line.text && could_continue(other));
    }
  }
  return edge_seen && could_continue(index);
}

void WrapJoiner::pass_one() {
  const Held& line = lines_[next_];
  if (joined_.empty()) joined_number_ = line.number;
  joined_ += line.text;
  if (line.text.starts_with("╰─")) box_end_ = line.number;
  if (!wrapped(next_)) {
    receiver_(joined_, joined_number_);
    joined_.clear();
  } else if (box_end_ > 0 && line.number - box_end_ <= max_rich_message_lines && contains(line.text, " ")) {
    joined_ += ' ';  // Rich wraps the message under its box between words, and drops the space.
  }
  if (++next_ > neighbours) {
    lines_.pop_front();
    --next_;
  }
}

}  // namespace checkfail
