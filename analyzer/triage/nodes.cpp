#include "triage/nodes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "triage/traits.h"

namespace checkfail::triage {
namespace {

using CauseCounts = std::map<std::string_view, int>;

// Of one node, or of all jobs.
struct JobCounts {
  int jobs = 0;
  CauseCounts failed;   // Whichever node they point to.
  CauseCounts counted;  // Those that point to this node, or to none.
  int blamed = 0;       // Those that point to this node; for all jobs, to any one node.
};

int sum_of(const CauseCounts& causes) {
  int sum = 0;
  for (const auto& entry : causes) sum += entry.second;
  return sum;
}

// A cancellation or a preemption is somebody's decision. A time limit can be a slow or hung node's doing.
bool may_be_a_nodes_fault(const Report& report) {
  return report.cause != no_failure && (!report.external || report.heading.state == "timeout");
}

class NodeCensus {
 public:
  void add_job(const std::vector<std::string>& nodes) {
    ++all_.jobs;
    places_ += static_cast<int>(nodes.size());
    for (const std::string& node : nodes) ++by_node_[node].jobs;
  }

  void add_failure(const Report& report) {
    const std::string& suspect = report.facets[host];
    ++all_.failed[report.cause];
    all_.blamed += suspect.empty() ? 0 : 1;
    if (report.owner == "hardware" || report.owner == "environment") machine_causes_.insert(report.cause);
    for (const std::string& node : report.heading.nodes) {
      JobCounts& counts = by_node_[node];
      ++counts.failed[report.cause];
      counts.blamed += suspect == node ? 1 : 0;
      if (suspect.empty() || suspect == node) ++counts.counted[report.cause];
    }
  }

  std::vector<NodeRecord> records() const {
    std::vector<NodeRecord> records;
    records.reserve(by_node_.size());
    for (const auto& [name, own] : by_node_) {
      NodeRecord record{.name = name, .jobs = own.jobs, .failures = sum_of(own.counted), .finding = finding_for(own)};
      for (const auto& [cause, count] : own.counted) {
        if (count <= record.cause_count) continue;
        record.cause = cause;
        record.cause_count = count;
      }
      records.push_back(std::move(record));
    }
    return records;
  }

 private:
  // Every node is tested, so the chance that any one passes a test by luck is held to 5%.
  bool is_outlier(const Trait& rates) const {
    constexpr int min_failures = 3;
    constexpr double max_chance_of_any = 0.05;
    return rates.count >= min_failures && rates.others_stated > 0 &&
           2.0 * rates.others * rates.stated <= 1.0 * rates.count * rates.others_stated &&
           chance_of(rates) * static_cast<double>(by_node_.size()) <= max_chance_of_any;
  }

  std::string finding_for(const JobCounts& own) const {
    const int elsewhere = all_.jobs - own.jobs;
    const auto compare = [&](int here, int there, const std::string& how) {
      if (!is_outlier({.count = here, .stated = own.jobs, .others = there, .others_stated = elsewhere}))
        return std::string();
      return fmt::format("{} of its {} jobs failed{}, against {} of {} that ran without it", here, own.jobs, how, there,
                         elsewhere);
    };
    std::string finding = compare(sum_of(own.counted), sum_of(all_.failed) - sum_of(own.failed), "");
    // People's own bugs fail jobs everywhere, and can drown out a fault of the machine.
    for (const auto& [cause, count] : own.counted) {
      if (finding.empty() && machine_causes_.contains(cause))
        finding = compare(count, all_.failed.at(cause) - own.failed.at(cause), fmt::format(" with {}", cause));
    }
    // Where jobs span most nodes, few ran without any one of them. Then it is how often a log points to this node, out
    // of the jobs that it was in.
    const Trait blame{.count = own.blamed,
                      .stated = own.jobs,
                      .others = all_.blamed - own.blamed,
                      .others_stated = places_ - own.jobs};
    if (finding.empty() && elsewhere < own.jobs && is_outlier(blame))
      return fmt::format("{} of the {} failures that point to one node point to it", own.blamed, all_.blamed);
    return finding;
  }

  std::map<std::string_view, JobCounts> by_node_;
  JobCounts all_;
  int places_ = 0;  // Pairs of a job and one of its nodes.
  std::set<std::string_view> machine_causes_;
};

}  // namespace

std::vector<NodeRecord> compare_nodes(const std::vector<const Report*>& reports,
                                      const std::vector<std::vector<std::string>>& successful_jobs) {
  NodeCensus census;
  for (const std::vector<std::string>& nodes : successful_jobs) census.add_job(nodes);
  for (const Report* report : reports) {
    if (report->heading.nodes.empty()) continue;
    census.add_job(report->heading.nodes);
    if (may_be_a_nodes_fault(*report)) census.add_failure(*report);
  }
  std::vector<NodeRecord> records = census.records();
  std::stable_sort(records.begin(), records.end(), [](const NodeRecord& a, const NodeRecord& b) {
    return std::pair(!a.finding.empty(), a.failures) > std::pair(!b.finding.empty(), b.failures);
  });
  return records;
}

}  // namespace checkfail::triage
