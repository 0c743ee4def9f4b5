#include "slurm/comparison.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "diagnose/causes.h"
#include "diagnose/probe_plan.h"
#include "text/strings.h"

namespace checkfail {
namespace {

using NodeValue = std::function<std::optional<std::string>(const NodeReport&)>;

void judge(NodeReport& node, const Rulebook& book) {
  const std::vector<ProbeResult>& results = node.probes.results;
  if (results.empty()) {
    if (node.state == NodeState::ok) node = {node.name, NodeState::untested, "its report has no results", node.probes};
    return;
  }
  Values observations = observations_of(results);
  Context context(book);
  context.framework = observations["build.framework"];
  context.interpreter = node.probes.environment.python;
  context.observations = &observations;
  node.causes = causes_shown_by_probes(context);
  const auto has = [&](ProbeStatus status) {
    return std::any_of(results.begin(), results.end(), [&](const ProbeResult& it) { return it.status == status; });
  };
  node.state = has(ProbeStatus::timed_out)                             ? NodeState::hung
               : has(ProbeStatus::failed) || has(ProbeStatus::crashed) ? NodeState::faulty
               : has(ProbeStatus::passed)                              ? NodeState::ok
                                                                       : NodeState::untested;
  if (node.state == NodeState::untested) node.detail = "every probe was skipped: " + results[0].detail;
}

void compare(Comparison& comparison, const std::string& name, const std::string& label, const NodeValue& read) {
  std::map<std::string, std::vector<std::string>> by_value;
  for (const NodeReport& node : comparison.nodes) {
    if (const auto value = read(node)) by_value[*value].push_back(node.name);
  }
  if (by_value.size() < 2) return;
  Difference difference{name, label};
  for (auto& [value, nodes] : by_value) difference.sides.push_back({value, std::move(nodes)});
  std::stable_sort(difference.sides.begin(), difference.sides.end(),
                   [](const auto& a, const auto& b) { return a.nodes.size() > b.nodes.size(); });
  comparison.differences.push_back(std::move(difference));
}

// A probe that was skipped because another failed adds no information.
NodeValue probe_status_of(const std::string& id) {
  return [=](const NodeReport& node) -> std::optional<std::string> {
    const ProbeResult* result = find_rule(node.probes.results, id);
    if (result == nullptr || (result->status == ProbeStatus::skipped && node.state != NodeState::ok))
      return std::nullopt;
    return std::string(name_of(result->status));
  };
}

// Only a probe that passed ran to completion, so only then does a missing observation mean "none".
NodeValue observation_of(const std::string& id, const std::string& name) {
  return [=](const NodeReport& node) -> std::optional<std::string> {
    const ProbeResult* result = find_rule(node.probes.results, id);
    if (result == nullptr || result->status == ProbeStatus::skipped) return std::nullopt;
    const auto found = result->observations.find(name);
    if (found != result->observations.end()) return found->second;
    return result->status == ProbeStatus::passed ? std::optional<std::string>("none") : std::nullopt;
  };
}

std::set<std::string> observed(const std::vector<NodeReport>& nodes, const std::string& id, const std::string& glob) {
  std::set<std::string> names;
  for (const NodeReport& node : nodes) {
    const ProbeResult* result = find_rule(node.probes.results, id);
    if (result == nullptr) continue;
    for (const auto& [name, value] : result->observations) {
      if (fits_glob(glob, name)) names.insert(name);
    }
  }
  return names;
}

// Passing where most nodes fail does not make a node an outlier. Without a majority, every side is suspect.
void mark_odd_nodes(Comparison& comparison) {
  std::set<std::string> odd;
  for (const Difference& difference : comparison.differences) {
    for (std::size_t i = difference.has_majority() ? 1 : 0; i < difference.sides.size(); ++i) {
      const Difference::Side& side = difference.sides[i];
      if (side.value != name_of(ProbeStatus::passed)) odd.insert(side.nodes.begin(), side.nodes.end());
    }
  }
  for (NodeReport& node : comparison.nodes) {
    if (node.state == NodeState::ok && odd.contains(node.name)) node.state = NodeState::differs;
  }
}

}  // namespace

Comparison compare_nodes(NodeReports reports, const Rulebook& book) {
  Comparison comparison{.nodes = std::move(reports.nodes), .notes = std::move(reports.notes)};
  comparison.notes.insert(comparison.notes.end(), book.notes.begin(), book.notes.end());
  for (NodeReport& node : comparison.nodes) judge(node, book);
  for (const ProbeRule& probe : book.probes)
    compare(comparison, probe.id + ".status", probe.id, probe_status_of(probe.id));
  for (const ProbeRule& probe : book.probes) {
    for (const auto& [glob, label] : probe.compares) {
      for (const std::string& name : observed(comparison.nodes, probe.id, glob)) {
        const std::string varying = glob.ends_with('*') ? " " + name.substr(glob.size() - 1) : "";
        compare(comparison, name, label + varying, observation_of(probe.id, name));
      }
    }
  }
  compare(comparison, "os", "system", [](const NodeReport& node) {
    const std::string& os = node.probes.environment.os;
    return os.empty() ? std::nullopt : std::optional(os);
  });
  mark_odd_nodes(comparison);
  return comparison;
}

}  // namespace checkfail
