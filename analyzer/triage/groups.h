#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rulebook/rules.h"
#include "triage/input/reading.h"
#include "triage/traits.h"

// Groups point into the ReportSet that they were built from.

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

struct CauseGroup : Group {
  std::string title;
  std::vector<Group> fingerprints;  // Largest first.

  const std::string& id() const { return newest().cause; }
};

struct Triage {
  const ReportSet& report_set;
  std::vector<CauseGroup> causes;       // Largest first. Unrecognized errors are one of them.
  std::vector<const Report*> harmless;  // Those in which no failure was found.
  int unrecognized_reports = 0;
  int fingerprints = 0;  // Distinct ones.
  int dated_by_file = 0;
  bool file_dates_used = true;  // Whether file times are used for first and last seen.
};

Triage group_reports(const ReportSet& report_set, const Rulebook& book);

}  // namespace checkfail::triage
