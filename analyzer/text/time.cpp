#include "text/time.h"

#include <re2/re2.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <ctime>

namespace checkfail {
namespace {

constexpr int leap_year = 2000;  // So that 29 February is valid.

std::tm utc_parts(std::int64_t seconds) {
  const auto time = static_cast<std::time_t>(seconds);
  std::tm parts{};
  gmtime_r(&time, &parts);
  return parts;
}

bool take_date(re2::StringPiece& text, Timestamp& time) {
  static const RE2 with_year(R"(((?:19|2\d)\d\d)[-/]?(\d\d)[-/]?(\d\d))");
  static const RE2 without_year(R"((\d\d?)[-/]?(\d\d))");
  static const RE2 named_month(R"(([A-Z][a-z]{2}) +(\d\d?))");
  if (int year = 0; RE2::Consume(&text, with_year, &year, &time.month, &time.day)) {
    time.year = year;
    return true;
  }
  if (std::string month; RE2::Consume(&text, named_month, &month, &time.day)) {
    const std::size_t at = std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec").find(month);
    time.month = static_cast<int>(at / 3) + 1;
    return at != std::string_view::npos;
  }
  return RE2::Consume(&text, without_year, &time.month, &time.day);
}

}  // namespace

std::optional<Timestamp> parse_timestamp(std::string_view text) {
  static const RE2 clock(R"([T _]+(\d\d):(\d\d):(\d\d)(?:[.,](\d{1,9})\d*)?)");
  static const RE2 zone(R"(([+-])(\d\d):?(\d\d)\b)");
  re2::StringPiece rest(text.data(), text.size());
  Timestamp time;
  if (!take_date(rest, time) || !(std::chrono::year(time.year.value_or(leap_year)) / time.month / time.day).ok())
    return std::nullopt;

  int hours = 0;
  int minutes = 0;
  int seconds = 0;
  std::string fraction;
  time.has_clock = RE2::Consume(&rest, clock, &hours, &minutes, &seconds, &fraction);
  // Without a year or a time of day, four digits could be anything.
  if (!time.has_clock) return time.year ? std::optional(time) : std::nullopt;
  if (hours > 23 || minutes > 59 || seconds > 60) return std::nullopt;
  time.seconds = (hours * 60 + minutes) * 60 + seconds + std::stod("0." + fraction);

  if (rest.starts_with("Z")) time.zone_minutes = 0;
  if (char sign = 0; RE2::Consume(&rest, zone, &sign, &hours, &minutes))
    time.zone_minutes = (sign == '-' ? -1 : 1) * (hours * 60 + minutes);
  return time;
}

std::int64_t to_seconds(const Timestamp& time, Zone assumed, std::int64_t near) {
  const auto in_year = [&](int year) -> std::int64_t {
    const auto second = static_cast<int>(time.seconds);
    std::tm parts{.tm_sec = second % 60,
                  .tm_min = second / 60 % 60,
                  .tm_hour = second / 3600,
                  .tm_mday = time.day,
                  .tm_mon = time.month - 1,
                  .tm_year = year - 1900,
                  .tm_isdst = -1};
    if (!time.zone_minutes && assumed == Zone::local) return std::mktime(&parts);
    return timegm(&parts) - 60L * time.zone_minutes.value_or(0);
  };
  if (time.year) return in_year(*time.year);
  const int year = utc_parts(near).tm_year + 1900;
  std::int64_t closest = in_year(year);
  for (const std::int64_t other : {in_year(year - 1), in_year(year + 1)}) {
    if (std::abs(other - near) < std::abs(closest - near)) closest = other;
  }
  return closest;
}

bool is_earlier(const Timestamp& a, const Timestamp& b) {
  Timestamp first = a;
  Timestamp second = b;
  // The logs of one job are in one zone, unless both say otherwise.
  if (!a.zone_minutes || !b.zone_minutes) first.zone_minutes = second.zone_minutes = 0;
  if (!a.year && !b.year) first.year = leap_year;
  const std::int64_t near = to_seconds(first.year ? first : second, Zone::utc);
  const auto moment = [&](const Timestamp& time) {
    return std::pair(to_seconds(time, Zone::utc, near), time.seconds - static_cast<int>(time.seconds));
  };
  return moment(first) < moment(second);
}

std::optional<std::int64_t> parse_time(std::string_view text) {
  const std::optional<Timestamp> time = parse_timestamp(text);
  return time && time->year ? std::optional(to_seconds(*time, Zone::utc)) : std::nullopt;
}

std::string iso_time(std::int64_t seconds) {
  const std::tm parts = utc_parts(seconds);
  std::array<char, 40> text{};
  if (parts.tm_mday == 0) return "";
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

std::string iso_day(std::int64_t seconds) {
  const std::string time = iso_time(seconds);
  return time.substr(0, time.find('T'));
}

std::string current_time() {
  return iso_time(std::time(nullptr));
}

}  // namespace checkfail
