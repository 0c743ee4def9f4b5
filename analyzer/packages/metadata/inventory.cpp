#include "packages/metadata/inventory.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

namespace checkfail {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Distribution, name, version, installer, folder, from_source, modules, declared, gone,
                                   conda_name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Overlap, first, second, file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProjectFile, path, ranges)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Inventory, installed, complete, markers, python, prefix, pip, conda, channel,
                                   externally_managed, overlaps, project, hidden)

namespace {

// With an extra, only what the extra adds.
std::vector<Requirement> requirements_for(const Distribution& distribution, const Markers& markers,
                                          const std::string& extra) {
  std::vector<Requirement> found;
  for (const std::string& line : distribution.declared) {
    // Most lines are for extras, and this spares parsing them.
    if (extra.empty() && line.find("extra ==") != std::string::npos && line.find(" or ") == std::string::npos) continue;
    const auto requirement = parse_requirement(line);
    if (requirement && marker_holds(requirement->marker, markers, extra) &&
        (extra.empty() || !marker_holds(requirement->marker, markers)))
      found.push_back(*requirement);
  }
  return found;
}

// Packagers rename, merge and patch what a package requires, without always changing its metadata.
bool was_repackaged(const Distribution& distribution) {
  return distribution.installer == "conda" || distribution.folder.starts_with("/usr/lib");
}

bool is_provided_otherwise(const std::string& name, const Inventory& inventory) {
  std::string module = name;
  std::ranges::replace(module, '-', '_');
  const Distribution* provider = inventory.provider_of(module);
  // tensorflow-cpu stands in for tensorflow, but torch does not for a package that it merely has a copy of.
  return provider != nullptr && provider->name.starts_with(name);
}

}  // namespace

const Distribution* Inventory::find(std::string_view name) const {
  const auto found = installed.find(name);
  return found == installed.end() ? nullptr : &found->second;
}

const Distribution* Inventory::provider_of(std::string_view module) const {
  for (const auto& [name, distribution] : installed) {
    for (const std::string& own : distribution.modules) {
      if (module.starts_with(own) && (module.size() == own.size() || module[own.size()] == '.')) return &distribution;
    }
  }
  return nullptr;
}

void apply_markers(Inventory& inventory) {
  for (auto& [name, distribution] : inventory.installed) {
    std::vector<Requirement> all = requirements_for(distribution, inventory.markers, "");
    std::set<std::pair<std::string, std::string>> followed;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const Distribution* dependency = inventory.find(all[i].name);
      if (dependency == nullptr) continue;
      for (const std::string& extra : std::vector(all[i].extras)) {
        if (!followed.emplace(dependency->name, extra).second) continue;
        const std::vector<Requirement> more = requirements_for(*dependency, inventory.markers, extra);
        all.insert(all.end(), more.begin(), more.end());
      }
    }
    distribution.requirements = std::move(all);
  }
}

std::vector<Conflict> conflicts_in(const Inventory& inventory) {
  std::vector<Conflict> conflicts;
  for (const auto& [name, requirer] : inventory.installed) {
    for (const Requirement& requirement : requirer.requirements) {
      const Distribution* found = inventory.find(requirement.name);
      std::string text = name;
      text.append(" ").append(requirer.version).append(" requires ").append(requirement.text());
      if (found == nullptr) {
        if (inventory.complete && !was_repackaged(requirer) && !is_provided_otherwise(requirement.name, inventory))
          conflicts.push_back({name, requirement, text + ", which is not installed"});
        continue;
      }
      const auto version = parse_version(found->version);
      // conda's solver has already accepted a pair of its own packages.
      if (version && !allows(requirement.range, *version) && !(was_repackaged(requirer) && was_repackaged(*found)))
        conflicts.push_back({name, requirement, text + ", and " + found->version + " is installed"});
    }
  }
  return conflicts;
}

std::vector<std::string> with_dependencies(std::vector<std::string> names, const Inventory& inventory) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Distribution* distribution = inventory.find(names[i]);
    if (distribution == nullptr) continue;
    for (const Requirement& requirement : distribution->requirements) {
      if (inventory.find(requirement.name) != nullptr && std::ranges::count(names, requirement.name) == 0)
        names.push_back(requirement.name);
    }
  }
  return names;
}

std::string inventory_json(const Inventory& inventory) {
  return nlohmann::json(inventory).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<Inventory> parse_inventory(const std::string& json) {
  try {
    Inventory inventory = nlohmann::json::parse(json);
    apply_markers(inventory);
    return inventory;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace checkfail
