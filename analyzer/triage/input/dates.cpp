#include "triage/input/dates.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>

#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail::triage {
namespace {

const std::string clock_and_zone = R"((\d\d):(\d\d):(\d\d)(?:[.,]\d+)?(?:([+-])(\d\d):?(\d\d)\b)?)";

// The groups are the year, month and day, then those of `clock_and_zone`.
std::optional<std::int64_t> time_of(const Match& match) {
  if (!match) return std::nullopt;
  const auto number = [&](std::size_t group) {
    int value = 0;
    for (const char digit : match[group]) value = value * 10 + (digit - '0');
    return value;
  };
  const auto day = std::chrono::year(number(1)) / number(2) / number(3);
  if (!day.ok() || number(4) > 23 || number(5) > 59 || number(6) > 60) return std::nullopt;
  const std::int64_t zone = (match[7] == "-" ? -1L : 1L) * (number(8) * 60 + number(9));
  const std::int64_t days = std::chrono::sys_days(day).time_since_epoch().count();
  return ((days * 24 + number(4)) * 60 + number(5) - zone) * 60 + number(6);
}

// A line's own time follows only a logger's prefix. Further in, a date is more often that of a build or a file.
std::optional<std::int64_t> stamp_of(std::string_view line) {
  static const Pattern stamp(R"(^(20\d\d)[-/]?(\d\d)[-/]?(\d\d)[T _])" + clock_and_zone);
  static const Pattern prefix(R"(^[^a-z]*$|[\[|:"=] ?$)");
  static const Pattern not_now(R"((?i)buil[dt]|compiled|released|version|modified|expire)");
  constexpr std::size_t longest_prefix = 42;
  constexpr std::size_t reach = 160;
  const std::string_view start = line.substr(0, reach);
  for (std::size_t at = start.find("20"); at != std::string_view::npos; at = start.find("20", at + 1)) {
    const Match match = stamp.find(start.substr(at));
    if (!match) continue;
    const std::string_view before = line.substr(0, at);
    if (before.ends_with("CANCELLED AT ") || (at <= longest_prefix && prefix.in(before) && !not_now.in(before)))
      return time_of(match);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::int64_t> parse_time(std::string_view text) {
  static const Pattern iso(R"(^((?:19|2\d)\d\d)-(\d\d)-(\d\d)(?:[T ])" + clock_and_zone + ")?");
  return time_of(iso.find(text));
}

std::optional<std::int64_t> time_near(const Lines& lines, std::int64_t line) {
  const std::vector<std::string_view> all = split(lines.text, '\n');
  const auto count = static_cast<std::int64_t>(all.size());
  const auto after = static_cast<std::size_t>(std::clamp<std::int64_t>(line - lines.first + 1, 0, count));
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (const auto time = stamp_of(all[i < after ? after - 1 - i : i])) return time;
  }
  return std::nullopt;
}

std::string iso_time(std::int64_t seconds) {
  const auto time = static_cast<std::time_t>(seconds);
  std::tm parts{};
  std::array<char, 40> text{};
  gmtime_r(&time, &parts);
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

std::string iso_day(std::int64_t seconds) {
  const std::string time = iso_time(seconds);
  return time.substr(0, time.find('T'));
}

}  // namespace checkfail::triage
