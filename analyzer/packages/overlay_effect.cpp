#include "packages/overlay_effect.h"

#include <algorithm>
#include <set>

namespace checkfail {

OverlayEffect effect_of(const OverlayResult& result, const InstallStep& step, const Inventory& before,
                        const LookUp& look_up) {
  OverlayEffect effect{before};
  for (const Distribution& now : result.installed) {
    const Distribution* old = before.find(now.name);
    const std::string& known_as = step.conda && old != nullptr ? old->conda_name : now.name;
    const bool named = std::ranges::count(step.requirements, known_as, &Requirement::name) > 0;
    // conda's overlay holds every package, and not only those that it changed.
    if (old != nullptr && old->version == now.version && !(named && step.kind == InstallStep::Kind::reinstall))
      continue;
    if (old != nullptr && !named && look_up("package-role", now.name) == "framework")
      effect.harm = "would replace " + now.name;
    effect.moved[now.name] = now.version;
    Distribution& entry = effect.after.installed[now.name];
    entry.name = now.name;
    entry.version = now.version;
    entry.installer = step.conda ? "conda" : "pip";
    entry.declared = now.declared;
    entry.gone.clear();
  }
  apply_markers(effect.after);
  std::set<std::pair<std::string, std::string>> known;
  for (const Conflict& conflict : conflicts_in(before)) known.emplace(conflict.requirer, conflict.requirement.name);
  for (const Conflict& conflict : conflicts_in(effect.after)) {
    if (!effect.harm.empty() || known.contains({conflict.requirer, conflict.requirement.name})) continue;
    effect.harm = "would break a requirement: " + conflict.text;
    effect.broken = conflict.requirer;
  }
  return effect;
}

}  // namespace checkfail
