#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Reading, comparing and writing times. A time as a number is in seconds since 1970.

namespace checkfail {

// A time as it was written. Logs often leave out the year and the zone.
struct Timestamp {
  std::optional<int> year;
  int month = 1;
  int day = 1;
  double seconds = 0;               // Since midnight.
  std::optional<int> zone_minutes;  // East of UTC.
  bool has_clock = false;
};

// Parses the date and optional time of day that begin the text; std::nullopt if there is no valid one. Accepts
// ISO 8601, the same with slashes or no separators, glog's "0131 12:00:00.5" and syslog's "Jan 31 12:00:00".
std::optional<Timestamp> parse_timestamp(std::string_view text);

enum class Zone { utc, local };

// `assumed` is used if the zone is missing. A missing year is the one that brings the time closest to `near`.
std::int64_t to_seconds(const Timestamp& time, Zone assumed, std::int64_t near = 0);

// Two times that lack a year are taken to be within half a year of each other, so 31 December is before 1 January.
bool is_earlier(const Timestamp& a, const Timestamp& b);

// Parses a timestamp, as UTC unless it names a zone. Returns std::nullopt if it is invalid or has no year.
std::optional<std::int64_t> parse_time(std::string_view text);

std::string iso_time(std::int64_t seconds);  // "2025-03-01T12:00:00Z"; empty if it is out of range.
std::string iso_day(std::int64_t seconds);   // "2025-03-01".
std::string current_time();                  // As iso_time() writes it.

}  // namespace checkfail
