#include "triage/solutions.h"

#include <map>
#include <set>

namespace checkfail::triage {
namespace {

using history::CrashKey;
using Issues = std::vector<const Report*>;

// The issues that were dealt with, from any period.
class ClosedIssues {
 public:
  explicit ClosedIssues(const ReportSet& report_set) {
    for (const Report& report : report_set.reports) {
      if (report.key && report.dealt_with) by_key_[report.key.get()].push_back(&report);
    }
  }

  bool empty() const { return by_key_.empty(); }

  Issues with_crash(const CrashKey& key) const {
    Issues found;
    for (const auto& [other, issues] : by_key_) {
      if (history::same_crash(key, *other)) found.insert(found.end(), issues.begin(), issues.end());
    }
    return found;
  }

 private:
  std::map<const CrashKey*, Issues> by_key_;
};

// One that says how it was solved outranks one that was merely closed, as duplicates often are. Then the later wins.
struct BetterClosure {
  bool operator()(const Report* a, const Report* b) const {
    return std::tuple(a->resolution != nullptr, a->heading.closed_at, a) >
           std::tuple(b->resolution != nullptr, b->heading.closed_at, b);
  }
};

void add_solutions(CrashGroup& crash, const ClosedIssues& closed) {
  std::map<const Report*, Issues, BetterClosure> answered_by;
  std::map<const CrashKey*, const Report*> best_for;
  std::set<const Report*, BetterClosure> same;
  for (const Report* report : crash.reports) {
    // A group's own solved issue is shown even where its message is too common to prove that it answers another.
    if (report->resolution) answered_by.try_emplace(report);
    const auto [best, fresh] = best_for.try_emplace(report->key.get(), nullptr);
    if (fresh) {
      const Issues issues = closed.with_crash(*report->key);
      same.insert(issues.begin(), issues.end());
      if (!issues.empty()) best->second = *std::min_element(issues.begin(), issues.end(), BetterClosure());
    }
    if (report->heading.state == "open" && best->second != nullptr && best->second->resolution)
      answered_by[best->second].push_back(report);
  }
  for (const Report* issue : same) {
    if (issue->resolution) answered_by.try_emplace(issue);
    // Closing an issue does not stop people from pressing Ctrl-C.
    if (const Heading& heading = issue->heading; !crash.closed && heading.closed_at && !crash.is_event())
      crash.closed = Closure{heading.name, heading.url, *heading.closed_at};
  }
  for (auto& [issue, answers] : answered_by) crash.solutions.push_back({issue, std::move(answers)});
  std::stable_partition(crash.solutions.begin(), crash.solutions.end(),
                        [](const Solution& solution) { return !solution.answers.empty(); });
}

}  // namespace

void find_solutions(Triage& triage) {
  const ClosedIssues closed(triage.report_set);
  if (closed.empty()) return;
  for (CauseGroup& cause : triage.causes) {
    for (CrashGroup& crash : cause.crashes) add_solutions(crash, closed);
  }
}

}  // namespace checkfail::triage
