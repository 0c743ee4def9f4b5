#include "triage/input/dates.h"

#include <algorithm>

#include "search/pattern.h"
#include "text/strings.h"
#include "text/time.h"

namespace checkfail::triage {
namespace {

// A line's timestamp has at most a logger prefix before it. A date further in is more often a build or file date.
std::optional<std::int64_t> stamp_of(std::string_view line) {
  static const Pattern prefix(R"(^[^a-z]*$|[\[|:"=] ?$)");
  static const Pattern not_now(R"((?i)buil[dt]|compiled|released|version|modified|expire)");
  constexpr std::size_t max_prefix_bytes = 42;
  constexpr std::size_t reach = 160;
  const std::string_view start = line.substr(0, reach);
  for (std::size_t at = start.find("20"); at != std::string_view::npos; at = start.find("20", at + 1)) {
    const std::optional<Timestamp> time = parse_timestamp(start.substr(at));
    if (!time || !time->year || !time->has_clock) continue;
    const std::string_view before = line.substr(0, at);
    if (before.ends_with("CANCELLED AT ") ||
        (at <= max_prefix_bytes && prefix.matches(before) && !not_now.matches(before)))
      return to_seconds(*time, Zone::utc);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::int64_t> time_near(const Lines& lines, std::int64_t line) {
  const std::vector<std::string_view> all = split(lines.text, '\n');
  const auto count = static_cast<std::int64_t>(all.size());
  const auto after = static_cast<std::size_t>(std::clamp<std::int64_t>(line - lines.first + 1, 0, count));
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (const auto time = stamp_of(all[i < after ? after - 1 - i : i])) return time;
  }
  return std::nullopt;
}

}  // namespace checkfail::triage
