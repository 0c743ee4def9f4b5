#include "diagnose/trial.h"

#include <fmt/format.h>

#include <algorithm>

namespace checkfail {
namespace {

constexpr std::string_view other_libraries = "loader";

// Returns false if the fix does not work. If the probe could not run, nothing is known, and the fix stays untried.
bool try_fix(Fix& fix, const Context& context, const Prober& prober) {
  const auto changed = [&](ProbeRequest request) {
    for (const auto& [name, value] : fix.sets)
      request.environment[name] = value.empty() ? std::nullopt : std::optional(value);
    return prober(request);
  };
  const std::vector<ProbeResult> results = run_probes({fix.trial, std::string(other_libraries)}, context, changed);
  const ProbeResult* trial = find_rule(results, fix.trial);
  const ProbeResult* others = find_rule(results, other_libraries);
  if (trial == nullptr || went_wrong(*trial) || (others != nullptr && went_wrong(*others))) return false;
  if (trial->status != ProbeStatus::passed) return true;
  fix.tried = fmt::format("with this, the probe {} passes: {}", trial->id, trial->detail);
  if (others != nullptr && others != trial && others->status == ProbeStatus::passed)
    fix.tried += ". The other CUDA libraries still load";
  return true;
}

}  // namespace

void try_fixes(std::vector<Cause>& causes, const Context& context, const Prober& prober) {
  for (Cause& cause : causes) {
    if (cause.confidence != Confidence::confirmed) continue;
    std::vector<Fix> kept;
    for (Fix& fix : cause.fixes) {
      if (fix.trial.empty() || try_fix(fix, context, prober)) kept.push_back(std::move(fix));
    }
    std::stable_partition(kept.begin(), kept.end(), [](const Fix& fix) { return !fix.tried.empty(); });
    cause.fixes = std::move(kept);
  }
}

}  // namespace checkfail
