#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace checkfail::triage {

constexpr int json_schema = 1;

// An issue that was closed because its crash was dealt with.
struct Closure {
  std::string name;
  std::string url;
  std::int64_t time = 0;
};

// A group of an earlier triage. Its text is printable.
struct KnownGroup {
  std::string id;  // An event or a fingerprint.
  std::set<std::string> fingerprints;
  std::string cause;
  std::string message;
  std::int64_t count = 0;
  std::optional<std::int64_t> last_seen;
  std::optional<Closure> closed;
  bool returned = false;  // It had already come back after that.
};

using Baseline = std::vector<KnownGroup>;

// Reads the output of `checkfail triage --format json`, compressed or not. Throws Error if it is anything else.
Baseline read_baseline(const std::string& path, bool redact);

}  // namespace checkfail::triage
