#include "diagnose/probe_plan.h"

#include <algorithm>
#include <set>

namespace checkfail {
namespace {

void add_in_order(const std::string& id, const Rulebook& book, std::set<std::string>& visited,
                  std::vector<const ProbeRule*>& plan) {
  const ProbeRule* rule = find_rule(book.probes, id);
  if (rule == nullptr || rule->watched || !book.trusts(rule->place) || !visited.insert(id).second) return;
  for (const std::string& earlier : rule->after) add_in_order(earlier, book, visited, plan);
  plan.push_back(rule);
}

std::vector<const ProbeRule*> plan_of(const std::vector<std::string>& ids, const Rulebook& book) {
  std::set<std::string> visited;
  std::vector<const ProbeRule*> plan;
  for (const std::string& id : ids) add_in_order(id, book, visited, plan);
  return plan;
}

}  // namespace

std::vector<ProbeResult> run_probes(const std::vector<std::string>& ids, const Context& context, const Prober& prober) {
  std::vector<ProbeResult> results;
  for (const ProbeRule* rule : plan_of(ids, *context.book)) {
    const Values observations = observations_of(results);
    Context scope = context;
    scope.observations = &observations;
    const auto skip = std::find_if(rule->skips.begin(), rule->skips.end(),
                                   [&](const auto& entry) { return entry.first.is_true(scope); });
    if (skip != rule->skips.end()) {
      results.push_back({.id = rule->id, .detail = skip->second});
      continue;
    }
    ProbeRequest request{rule->id};
    for (const auto& [name, expression] : rule->arguments) {
      if (const MaybeValue value = expression.value(scope)) request.arguments[name] = value->text;
    }
    // Another framework's build says nothing about a crash whose framework is unknown.
    for (const FrameworkRule& framework : context.book->frameworks) {
      if (framework.layer) continue;
      if (framework.id == context.framework || (context.event == nullptr && context.framework.empty()))
        request.frameworks.push_back(framework.files);
    }
    results.push_back(prober(request));
  }
  return results;
}

bool holds_anywhere(std::string_view observation, const Rulebook& book) {
  return std::ranges::any_of(book.probes, [&](const ProbeRule& rule) {
    return !rule.anywhere.empty() && book.trusts(rule.place) && observation.starts_with(rule.anywhere + ".");
  });
}

std::vector<ProbeResult> skip_probes(const std::vector<std::string>& ids, const Rulebook& book,
                                     const std::string& reason) {
  std::vector<ProbeResult> results;
  for (const ProbeRule* rule : plan_of(ids, book)) results.push_back({.id = rule->id, .detail = reason});
  return results;
}

Values observations_of(const std::vector<ProbeResult>& results) {
  Values all;
  for (const ProbeResult& result : results) {
    if (result.status != ProbeStatus::skipped) all.insert(result.observations.begin(), result.observations.end());
    all[result.id + ".status"] = name_of(result.status);
  }
  return all;
}

}  // namespace checkfail
