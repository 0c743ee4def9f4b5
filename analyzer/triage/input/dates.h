#pragma once

#include <cstdint>
#include <optional>

#include "triage/report.h"

// Times are seconds since 1970. One that names no zone is taken as UTC.

namespace checkfail::triage {

// Returns the timestamp of the nearest line at or before `line` that has one with a year, or else of the nearest after
// it. Returns nullopt if there is none.
std::optional<std::int64_t> time_near(const Lines& lines, std::int64_t line);

}  // namespace checkfail::triage
