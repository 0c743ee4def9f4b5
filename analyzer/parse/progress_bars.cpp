#include "parse/progress_bars.h"

#include <algorithm>

#include "search/pattern.h"

namespace checkfail {

bool ProgressBars::shows_work(std::string_view line) {
  // Bars nest a few deep. One whose description keeps changing is at work.
  constexpr std::size_t max_open_bars = 3;
  static const Pattern bar(R"(^(.*?)\b(\d+)%\s?\|[^|]*\| *(\S+))");
  const Match match = bar.find(line);
  if (!match) return true;
  const auto known = std::ranges::find_if(seen_, [&](const auto& seen) { return seen.first == match[1]; });
  if (known != seen_.end()) return std::exchange(known->second, match[3]) != match[3];
  if (seen_.size() == max_open_bars) return true;
  seen_.emplace_back(match[1], match[3]);
  return match[2] == "100";
}

}  // namespace checkfail
