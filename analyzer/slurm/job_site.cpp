#include "slurm/job_site.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "diagnose/sites.h"
#include "slurm/host_list.h"

namespace checkfail {
namespace {

// How long before a job's last output it can have failed. Ranks wait up to an hour before they time out.
constexpr std::int64_t before_a_crash = 300;
constexpr std::int64_t before_a_timeout = 3900;
constexpr std::int64_t clock_slack = 30;
constexpr std::size_t max_job_xids = 40;

// Whether the origin was printed by the scheduler, or by a process that was only a victim of the failure.
bool is_second_hand(const Judgement& origin) {
  const Event& event = *origin.event;
  return origin.role == Role::consequence || (event.kind == EventKind::notice && !event.rank);
}

// Before 23.02 Slurm does not record the failed node, but that node is probably still down.
std::string lost_node(const JobRecord& job, const std::vector<SlurmNode>& nodes) {
  if (job.state != "NODE_FAIL") return "";
  if (!job.failed_node.empty()) return job.failed_node;
  const auto is_down = [](const SlurmNode& node) { return node.state.starts_with("down"); };
  return std::count_if(nodes.begin(), nodes.end(), is_down) == 1
             ? std::find_if(nodes.begin(), nodes.end(), is_down)->name
             : "";
}

// The only host on which srun saw tasks exit with an error rather than be killed; empty if there are none or several.
std::string only_host_with_errors(const Analysis& analysis) {
  std::set<std::string> hosts;
  for (const Judgement& judged : analysis.last_attempt()) {
    if (judged.event->exit_code.value_or(0) <= 0) continue;
    for (const RankReport& report : judged.event->rank_reports) {
      if (report.captures.contains("tasks")) hosts.insert(report.host);
    }
  }
  return hosts.size() == 1 ? *hosts.begin() : "";
}

std::set<std::string> nodes_with_xids(const JobReport& job) {
  std::set<std::string> nodes;
  for (const Xid& xid : job.xids) {
    if (xid.ignored.empty()) nodes.insert(xid.host);
  }
  return nodes;
}

}  // namespace

std::string node_called(const std::string& host, const JobRecord& job, const std::vector<SlurmNode>& nodes) {
  if (job.nodes.empty()) return is_host_name(host) ? host : "";
  for (const std::string& name : job.nodes) {
    if (is_same_host(name, host)) return name;
  }
  std::vector<std::string> by_host;
  for (const SlurmNode& node : nodes) {
    if (is_same_host(node.host, host)) by_host.push_back(node.name);
  }
  return by_host.size() == 1 && std::find(job.nodes.begin(), job.nodes.end(), by_host[0]) != job.nodes.end()
             ? by_host[0]
             : "";
}

void place_failure(JobReport& job, const Analysis& analysis, const Diagnosis& diagnosis,
                   const std::vector<SlurmNode>& nodes) {
  const Judgement* origin = analysis.origin();
  if (origin == nullptr) return;
  const JobRecord& record = job.record;
  const bool alone = record.nodes.size() == 1;
  job.origin_node = alone ? record.nodes[0] : node_called(diagnosis.site.host, record, nodes);
  // In a heterogeneous job, a task's number often cannot place it.
  if (job.origin_node.empty() && !record.het_groups.empty() && origin->event->rank && !is_second_hand(*origin))
    job.origin_node = node_called(only_host_with_errors(analysis), record, nodes);
  const auto named = origin->captures.find("node");
  const std::set<std::string> with_xids = nodes_with_xids(job);
  if (!diagnosis.causes.empty() && diagnosis.causes[0].owner == "scheduler") {
    job.node.clear();
  } else if (named != origin->captures.end()) {
    job.node = named->second == record.failed_node ? named->second : node_called(named->second, record, nodes);
  } else if (const std::string lost = lost_node(record, nodes); !lost.empty() && is_second_hand(*origin)) {
    job.node = lost;
  } else if (alone || (!is_second_hand(*origin) && !job.origin_node.empty())) {
    job.node = job.origin_node;
  } else if (with_xids.size() == 1) {
    job.node = *with_xids.begin();
  } else if (is_second_hand(*origin) && diagnosis.ranks && diagnosis.ranks->suspect_hosts.size() == 1) {
    job.node = node_called(diagnosis.ranks->suspect_hosts[0], record, nodes);
  }
}

void join_xids(JobReport& job, std::vector<Xid> all, const Analysis& analysis, const Diagnosis& diagnosis,
               const std::vector<SlurmNode>& nodes, std::int64_t last_write) {
  const JobRecord& record = job.record;
  const Judgement* origin = analysis.origin();
  if (origin == nullptr) return;
  std::map<std::string, std::map<std::string, int>> cards_of;  // For each node, the rank at each PCI address.
  for (const auto& [rank, site] : find_sites(analysis.last_attempt(), *analysis.context().book).of_rank) {
    if (!site.bus.empty()) cards_of[node_called(site.host, record, nodes)].emplace(site.bus, rank);
  }
  const std::int64_t earliest = last_write - (diagnosis.ranks ? before_a_timeout : before_a_crash);
  const bool known = record.start > 0 && !record.nodes.empty() && record.state != "PENDING";
  const std::int64_t end = record.end > 0 && known ? record.end : last_write;

  const auto key = [](const Xid& xid) { return std::tie(xid.time, xid.host, xid.text); };
  std::stable_sort(all.begin(), all.end(), [](const Xid& a, const Xid& b) { return a.time < b.time; });
  for (Xid& xid : all) {
    xid.host = node_called(xid.host, record, nodes);
    if (xid.host.empty() || (!known && !is_same_host(xid.host, job.node))) continue;
    if (xid.time < (known ? record.start : earliest) || xid.time > end + clock_slack) continue;
    const auto cards = cards_of.find(xid.host);
    if (!known) {
      xid.ignored = "it is not known when the job ran";
    } else if (record.state == "CANCELLED") {
      xid.ignored = "the job was cancelled";
    } else if (xid.time < earliest || xid.time > last_write + clock_slack) {
      xid.ignored = "it is not from the time of the failure";
    } else if (!is_second_hand(*origin) && !job.origin_node.empty() && xid.host != job.origin_node) {
      xid.ignored = "it is not from the origin's node";
    } else if (cards != cards_of.end() && !cards->second.contains(xid.bus)) {
      xid.ignored = "the job did not use that GPU";
    }
    if (xid.ignored.empty() && cards != cards_of.end()) {
      xid.rank = cards->second.at(xid.bus);
    } else if (xid.ignored.empty() && !is_second_hand(*origin) && diagnosis.origin && xid.host == job.origin_node) {
      xid.rank = diagnosis.origin->rank;
    }
    // Ignored Xids must not crowd out those used as evidence.
    const bool room = job.xids.size() < (xid.ignored.empty() ? max_job_xids : max_job_xids / 2);
    const auto same = [&](const Xid& other) { return key(other) == key(xid); };
    if (room && std::none_of(job.xids.begin(), job.xids.end(), same)) job.xids.push_back(std::move(xid));
  }
}

}  // namespace checkfail
