#include "triage/groups.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "report/wording.h"
#include "rulebook/context.h"
#include "triage/changes.h"
#include "triage/solutions.h"

namespace checkfail::triage {
namespace {

using Reports = std::vector<const Report*>;

// The parts keep the order of `reports`, and come largest first.
std::vector<Reports> partition(const Reports& reports, std::string Report::*key) {
  std::map<std::string_view, Reports> by_key;
  for (const Report* report : reports) by_key[report->*key].push_back(report);
  std::vector<Reports> parts;
  parts.reserve(by_key.size());
  for (auto& entry : by_key) parts.push_back(std::move(entry.second));
  std::stable_sort(parts.begin(), parts.end(), [](const Reports& a, const Reports& b) { return a.size() > b.size(); });
  return parts;
}

std::vector<Tally> tally(const Reports& reports, std::size_t facet) {
  std::map<std::string_view, int> counts;
  for (const Report* report : reports) {
    if (!report->facets.at(facet).empty()) ++counts[report->facets.at(facet)];
  }
  std::vector<Tally> tallies;
  tallies.reserve(counts.size());
  for (const auto& [value, count] : counts) tallies.push_back({value, count});
  std::stable_sort(tallies.begin(), tallies.end(), [](const Tally& a, const Tally& b) { return a.count > b.count; });
  return tallies;
}

bool is_file_dated(const Report* report) {
  return report->heading.date && report->heading.date->source == "file";
}

// Files that were copied or checked out together share a time, which is not when they crashed. It is still shown
// where there is no better one.
bool file_dates_mislead(const Reports& newest_first) {
  constexpr std::int64_t one_copy = 600;  // Seconds.
  std::vector<std::int64_t> times;
  bool better_dates = false;
  for (const Report* report : newest_first) {
    if (!report->heading.date) continue;
    if (is_file_dated(report)) times.push_back(report->heading.date->seconds);
    better_dates = better_dates || !is_file_dated(report);
  }
  return better_dates && times.size() > 2 && times.front() - times.back() < one_copy;
}

Group summarise(Reports reports, const Census& all, bool file_dates) {
  Group group{.reports = std::move(reports)};
  Census census;
  for (const Report* report : group.reports) {
    census.add(*report);
    if (report->cause != unrecognized) ++group.confidences.at(static_cast<std::size_t>(report->confidence));
    if (!report->heading.date || (!file_dates && is_file_dated(report))) continue;
    group.first_seen = report->heading.date->seconds;
    if (!group.last_seen) group.last_seen = group.first_seen;
  }
  for (std::size_t facet = 0; facet < facet_count; ++facet) group.facets.at(facet) = tally(group.reports, facet);
  group.traits = census.traits_against(all);
  return group;
}

CrashGroup crash_group(Reports reports, const Census& all, bool file_dates) {
  const auto summary = [&](Reports alike) {
    Group group = summarise(std::move(alike), all, file_dates);
    // It is no surprise that one message comes from one framework.
    std::erase_if(group.traits, [](const Trait& trait) { return trait.facet == framework; });
    return group;
  };
  CrashGroup crash{summary(std::move(reports))};
  if (!crash.is_event()) {
    crash.fingerprints = {static_cast<const Group&>(crash)};
    return crash;
  }
  for (Reports& alike : partition(crash.reports, &Report::fingerprint))
    crash.fingerprints.push_back(summary(std::move(alike)));
  return crash;
}

// A title can name one report's library or GPU, so it is used for the group only if all reports share it.
std::string title_for(const Reports& reports, const Rulebook& book) {
  const Report& first = *reports.front();
  const CauseRule* rule = find_rule(book.causes, first.cause);
  if (first.cause == unrecognized || rule == nullptr) return "Errors that no rule matches";
  const auto same = [&](const Report* report) { return report->cause_title == first.cause_title; };
  if (std::all_of(reports.begin(), reports.end(), same)) return first.cause_title;
  return title_of({.title = rule->title.fill(Context(book)).value_or(rule->id)});
}

}  // namespace

Triage group_reports(const ReportSet& report_set, const Rulebook& book, std::optional<std::int64_t> since,
                     const Baseline* baseline) {
  Triage triage{.report_set = report_set, .since = since};
  Reports failures;
  Census all;
  std::set<std::string_view> fingerprints;
  for (const Report& report : report_set.reports) {
    if (since && report.heading.date && report.heading.date->seconds < *since) continue;
    triage.reports.push_back(&report);
    (report.cause == no_failure ? triage.harmless : failures).push_back(&report);
    if (report.cause == no_failure) continue;
    all.add(report);
    fingerprints.insert(report.fingerprint);
    triage.unrecognized_reports += report.cause == unrecognized ? 1 : 0;
    triage.dated_by_file += is_file_dated(&report) ? 1 : 0;
  }
  triage.fingerprints = static_cast<int>(fingerprints.size());

  const auto time = [](const Report* report) {
    return report->heading.date ? report->heading.date->seconds : std::numeric_limits<std::int64_t>::min();
  };
  std::stable_sort(failures.begin(), failures.end(),
                   [&](const Report* a, const Report* b) { return time(a) > time(b); });
  triage.file_dates_used = !file_dates_mislead(failures);
  for (Reports& reports : partition(failures, &Report::cause)) {
    CauseGroup cause{summarise(std::move(reports), all, triage.file_dates_used)};
    cause.title = title_for(cause.reports, book);
    for (Reports& alike : partition(cause.reports, &Report::group))
      cause.crashes.push_back(crash_group(std::move(alike), all, triage.file_dates_used));
    triage.causes.push_back(std::move(cause));
  }
  triage.nodes = compare_nodes(triage.reports, report_set.successful_jobs);
  find_solutions(triage);
  if (baseline != nullptr) compare_with(*baseline, triage);
  mark_returns(triage, baseline);
  return triage;
}

}  // namespace checkfail::triage
