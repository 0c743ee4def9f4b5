#include "triage/changes.h"

#include <map>
#include <set>

namespace checkfail::triage {
namespace {

// The baseline's groups, by their ids and their fingerprints.
class KnownIndex {
 public:
  explicit KnownIndex(const Baseline* baseline) {
    if (baseline == nullptr) return;
    for (const KnownGroup& group : *baseline) {
      groups_[group.id].insert(&group);
      for (const std::string& fingerprint : group.fingerprints) groups_[fingerprint].insert(&group);
    }
  }

  std::set<const KnownGroup*> earlier_forms_of(const CrashGroup& crash) const {
    std::set<const KnownGroup*> found;
    const auto add = [&](std::string_view key) {
      if (const auto entry = groups_.find(key); entry != groups_.end())
        found.insert(entry->second.begin(), entry->second.end());
    };
    add(crash.id());
    for (const Group& group : crash.fingerprints) add(group.newest().fingerprint);
    return found;
  }

 private:
  std::map<std::string_view, std::set<const KnownGroup*>> groups_;
};

int reports_after(const Closure& closure, const CrashGroup& crash, bool file_dates) {
  return static_cast<int>(std::count_if(crash.reports.begin(), crash.reports.end(), [&](const Report* report) {
    const Heading& heading = report->heading;
    if (!heading.date || (!file_dates && heading.date->source == "file")) return false;
    return heading.date->seconds > closure.time;
  }));
}

}  // namespace

void compare_with(const Baseline& baseline, Triage& triage) {
  const KnownIndex index(&baseline);
  std::set<const KnownGroup*> seen;
  for (CauseGroup& cause : triage.causes) {
    for (CrashGroup& crash : cause.crashes) {
      const std::set<const KnownGroup*> earlier = index.earlier_forms_of(crash);
      crash.status = earlier.empty() ? "new" : "known";
      crash.alarming = earlier.empty();
      seen.insert(earlier.begin(), earlier.end());
    }
  }
  triage.compared = true;
  for (const KnownGroup& group : baseline) {
    if (!seen.contains(&group)) triage.gone.push_back(&group);
  }
}

void mark_returns(Triage& triage, const Baseline* baseline) {
  const KnownIndex index(baseline);
  std::set<std::pair<std::string_view, std::string_view>> issues_here;
  for (const Report& report : triage.report_set.reports) {
    if (baseline != nullptr && !report.heading.state.empty())
      issues_here.emplace(report.heading.name, report.heading.url);
  }
  for (CauseGroup& cause : triage.causes) {
    for (CrashGroup& crash : cause.crashes) {
      const std::set<const KnownGroup*> earlier = index.earlier_forms_of(crash);
      for (const KnownGroup* known : earlier) {
        // An issue that is in the input speaks for itself: it may have been reopened.
        if (!known->closed || issues_here.contains({known->closed->name, known->closed->url})) continue;
        if (!crash.closed || crash.closed->time < known->closed->time) crash.closed = known->closed;
      }
      if (!crash.closed) continue;
      crash.returned = reports_after(*crash.closed, crash, triage.file_dates_used);
      const auto told_before = [&](const KnownGroup* known) {
        return known->returned && known->closed && crash.closed && known->closed->time == crash.closed->time;
      };
      if (triage.compared && crash.returned > 0 && std::none_of(earlier.begin(), earlier.end(), told_before))
        crash.alarming = true;
    }
  }
}

}  // namespace checkfail::triage
