#include "collect/pasted_report.h"

#include <utility>

#include "input/paste/markdown.h"
#include "text/strings.h"

namespace checkfail {

bool PastedReports::take(std::string_view line) {
  constexpr std::size_t largest = 256UL << 10U;
  if (!reading() && !contains(line, opening)) return false;
  line = trim(split_fences(strip_quoting(line)).text);
  // Every later line is an entry of a list, or closes one. Anything else means the paste is truncated.
  const bool belongs = reading() ? line.empty() || contains("{]", line.substr(0, 1))
                                 : line.starts_with(opening) && contains(line, R"("host":)");
  if (!belongs || unfinished_.size() > largest) {
    unfinished_.clear();
    return false;
  }
  unfinished_ += line;
  if (line.ends_with("]}") && (line.starts_with(']') || line.starts_with(opening)))
    last_ = std::exchange(unfinished_, "");
  return true;
}

}  // namespace checkfail
