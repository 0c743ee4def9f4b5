#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "triage/report.h"

// Times are seconds since 1970. One that names no zone is taken as UTC.

namespace checkfail::triage {

// The time of ISO 8601 text.
std::optional<std::int64_t> parse_time(std::string_view text);

// The time stamp, with a year, of the nearest line at or before `line`, or else of the nearest after it.
std::optional<std::int64_t> time_near(const Lines& lines, std::int64_t line);

std::string iso_time(std::int64_t seconds);  // "2025-03-01T12:00:00Z".
std::string iso_day(std::int64_t seconds);   // "2025-03-01".

}  // namespace checkfail::triage
