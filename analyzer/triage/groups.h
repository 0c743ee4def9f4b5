#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rulebook/rules.h"
#include "triage/baseline.h"
#include "triage/input/reading.h"
#include "triage/nodes.h"
#include "triage/traits.h"

// Groups point into the ReportSet and the Baseline that they were built from.

namespace checkfail::triage {

struct Tally {
  std::string_view value;
  int count = 0;
};

// The fields shared by cause groups and fingerprint groups.
struct Group {
  std::vector<const Report*> reports;  // Never empty. The newest comes first.
  std::optional<std::int64_t> first_seen;
  std::optional<std::int64_t> last_seen;
  std::array<int, 3> confidences{};                    // How many are confirmed, likely and possible.
  std::array<std::vector<Tally>, facet_count> facets;  // The commonest value comes first.
  std::vector<Trait> traits;

  const Report& newest() const { return *reports.front(); }
};

// An issue that was closed as solved, and the open ones with the same crash.
struct Solution {
  const Report* issue = nullptr;
  std::vector<const Report*> answers;
};

// The reports of one crash: those with one fingerprint, or of one event.
struct CrashGroup : Group {
  std::vector<Group> fingerprints;  // Largest first. Only an event has more than one.
  std::string_view status;          // "new" or "known"; empty without a baseline.
  std::optional<Closure> closed;    // The last of its issues to be closed.
  int returned = 0;                 // How many of its reports are from after that.
  bool alarming = false;            // It is new, or has returned since the baseline.
  std::vector<Solution> solutions;  // Those that answer an open issue come first, and then the latest.

  const std::string& id() const { return newest().group; }
  bool is_event() const { return !newest().event.empty(); }
};

struct CauseGroup : Group {
  std::string title;
  std::vector<CrashGroup> crashes;  // Largest first.

  const std::string& id() const { return newest().cause; }
};

struct Triage {
  const ReportSet& report_set;
  std::optional<std::int64_t> since;
  std::vector<const Report*> reports;   // Those of that period, in the order of the input.
  std::vector<CauseGroup> causes;       // Largest first. Unrecognized errors are one of them.
  std::vector<const Report*> harmless;  // Those in which no failure was found.
  int unrecognized_reports = 0;
  int fingerprints = 0;  // Distinct ones.
  int dated_by_file = 0;
  bool file_dates_used = true;    // Whether file times are used for first and last seen.
  std::vector<NodeRecord> nodes;  // Of a scheduler's jobs.
  bool compared = false;          // With a baseline.
  std::vector<const KnownGroup*> gone;

  // How many crash groups pass the test.
  template <typename Test>
  std::int64_t count_crashes(Test test) const {
    std::int64_t count = 0;
    for (const CauseGroup& cause : causes) count += std::count_if(cause.crashes.begin(), cause.crashes.end(), test);
    return count;
  }
};

// Reports from before `since` are in no group, but their issues still count as closed or solved. `baseline` may be
// null.
Triage group_reports(const ReportSet& report_set, const Rulebook& book, std::optional<std::int64_t> since,
                     const Baseline* baseline);

}  // namespace checkfail::triage
