#pragma once

#include <cstdint>
#include <string>

namespace checkfail::triage {

// Returns the time that "2025-03-01", "2025-03-01T12:00:00+01:00" or an age such as "36h", "7d" or "2w" means, in
// seconds since 1970. Throws Error for anything else, and for a time after `now`.
std::int64_t parse_since(const std::string& text, std::int64_t now);

}  // namespace checkfail::triage
