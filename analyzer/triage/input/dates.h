#pragma once

#include <cstdint>
#include <optional>

#include "triage/report.h"

// Times are seconds since 1970. One that names no zone is taken as UTC.

namespace checkfail::triage {

// The time stamp, with a year, of the nearest line at or before `line`, or else of the nearest after it.
std::optional<std::int64_t> time_near(const Lines& lines, std::int64_t line);

}  // namespace checkfail::triage
