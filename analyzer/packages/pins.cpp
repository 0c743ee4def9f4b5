#include "packages/pins.h"

#include <algorithm>

#include "packages/catalog.h"

namespace checkfail {
namespace {

constexpr std::size_t max_pins = 10;

bool has_upper_bound(const Range& range) {
  return std::ranges::any_of(simplified(range),
                             [](const Specifier& bound) { return bound.relation[0] == '<' || bound.relation == "=="; });
}

// Upper bounds on the packages that ML code shares count most, since those are the ones that an install moves.
int weight_of(const Distribution& root, const Inventory& inventory) {
  int weight = 0;
  for (const std::string& name : with_dependencies({root.name}, inventory)) {
    for (const Requirement& requirement : inventory.find(name)->requirements) {
      const int shared = releases_of(requirement.name).empty() ? 1 : 10;
      weight += requirement.range.empty() ? 0 : has_upper_bound(requirement.range) ? 10 * shared : shared;
    }
  }
  return weight;
}

}  // namespace

std::set<std::string, std::less<>> frameworks_in(const Inventory& inventory, const LookUp& look_up) {
  std::set<std::string, std::less<>> names;
  for (const auto& [name, distribution] : inventory.installed) {
    if (look_up("package-role", name) == "framework") names.insert(name);
  }
  return names;
}

bool is_open_ended(const Solution& solution) {
  return solution.moves.empty() || std::ranges::any_of(solution.moves, [](const auto& entry) {
           return !entry.second.version || !has_upper_bound(entry.second.range);
         });
}

std::vector<const Distribution*> frameworks_to_pin(const Solution& solution, const Inventory& inventory,
                                                   const LookUp& look_up) {
  std::vector<const Distribution*> pinned;
  for (const std::string& name : frameworks_in(inventory, look_up)) {
    const auto requires_it = [&](const auto& entry) {
      return std::ranges::count(entry.second.requirements, name, &Requirement::name) > 0;
    };
    const auto is_unknown = [](const auto& entry) { return !entry.second.version; };
    const bool at_risk = solution.moves.empty() || std::ranges::any_of(solution.moves, is_unknown) ||
                         std::ranges::any_of(solution.moves, requires_it);
    if (at_risk && !solution.moves.contains(name)) pinned.push_back(inventory.find(name));
  }
  return pinned;
}

std::vector<const Distribution*> dependants_to_pin(const Solution& solution, const Inventory& inventory,
                                                   const LookUp& look_up) {
  if (!is_open_ended(solution) || !solution.breaks.empty()) return {};
  // Naming a package makes the installer repair all that it depends on, or give up.
  std::set<std::string> unsound;
  for (const Conflict& conflict : conflicts_in(inventory)) {
    if (!solution.moves.contains(conflict.requirer) && !solution.moves.contains(conflict.requirement.name))
      unsound.insert(conflict.requirer);
  }
  std::vector<std::string> moved;
  for (const auto& [name, move] : solution.moves) moved.push_back(name);

  std::vector<const Distribution*> sound;
  std::set<std::string> covered;
  for (const auto& [name, distribution] : inventory.installed) {
    const std::vector<std::string> all = with_dependencies({name}, inventory);
    const bool repackaged = distribution.installer == "conda" || distribution.folder.starts_with("/usr/lib");
    if (repackaged || std::ranges::any_of(all, [&](const std::string& one) { return unsound.contains(one); })) continue;
    covered.insert(all.begin() + 1, all.end());
    sound.push_back(&distribution);
  }
  // What a moved package depends on must be free to follow it.
  for (const std::string& name : with_dependencies(moved, inventory)) covered.insert(name);

  std::vector<std::pair<int, const Distribution*>> roots;
  for (const Distribution* root : sound) {
    if (covered.contains(root->name) || look_up("package-role", root->name).value_or("abi") != "abi") continue;
    if (const int weight = weight_of(*root, inventory); weight > 0) roots.emplace_back(-weight, root);
  }
  std::ranges::stable_sort(roots, {}, [](const auto& root) { return root.first; });
  roots.resize(std::min(roots.size(), max_pins));
  std::vector<const Distribution*> pinned;
  pinned.reserve(roots.size());
  for (const auto& root : roots) pinned.push_back(root.second);
  return pinned;
}

std::vector<Requirement> major_version_bounds(const Solution& solution, const Inventory& inventory,
                                              const LookUp& look_up) {
  std::vector<Requirement> bounds;
  if (!is_open_ended(solution)) return bounds;
  for (const auto& [name, distribution] : inventory.installed) {
    if (solution.moves.contains(name) || look_up("package-role", name) != "abi") continue;
    const auto version = parse_version(distribution.version);
    const std::vector<Release>& releases = releases_of(name);
    if (version && !releases.empty() && releases.back().version.release[0] > version->release[0])
      bounds.push_back({.name = name, .range = {{"<", {.release = {version->release[0] + 1}}}}});
  }
  return bounds;
}

}  // namespace checkfail
