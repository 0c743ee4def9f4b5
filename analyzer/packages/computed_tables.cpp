#include "packages/computed_tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "packages/catalog.h"
#include "packages/suspects.h"
#include "text/strings.h"

namespace checkfail {
namespace {

std::optional<Version> version_in(const Inventory& inventory, std::string_view package) {
  const Distribution* installed = inventory.find(package);
  return installed != nullptr ? parse_version(installed->version) : std::nullopt;
}

std::string history_text(const NameHistory& history, const std::optional<Version>& installed) {
  if (history.removed && (installed ? *installed >= *history.removed : !history.added))
    return fmt::format("was removed in {} {}", history.package, history.removed->text());
  if (!history.added) return "";
  if (installed || !history.removed) return fmt::format("was added in {} {}", history.package, history.added->text());
  return fmt::format("was added in {} {} and removed in {}", history.package, history.added->text(),
                     history.removed->text());
}

// The caller's releases from before the provider's next series. Those cannot depend on anything that it added.
std::string contemporary(const std::string& caller, const std::string& provider, const Inventory& inventory) {
  const auto has = version_in(inventory, provider);
  const std::vector<Release>& theirs = releases_of(provider);
  const auto next = std::ranges::find_if(theirs, [&](const Release& release) {
    return has && release.version > *has && release.version.series(2) != has->series(2);
  });
  const Release* last = nullptr;
  for (const Release& release : releases_of(caller)) {
    if (next != theirs.end() && release.date < next->date) last = &release;
  }
  return last != nullptr ? fmt::format("{}<={}", caller, last->version.text()) : "";
}

// The date of the installed series' first release; empty if the tables do not have it.
std::string_view series_date(const Distribution& installed) {
  const auto version = parse_version(installed.version);
  const std::string_view package = installed.modules.empty() ? installed.name : cataloged_package(installed.modules[0]);
  for (const Release& release : releases_of(package)) {
    if (version && release.version.series(2) == version->series(2)) return release.date;
  }
  return "";
}

// The package's dependency whose series is the most recent, as a requirement for an earlier one.
std::string newest_dependency(const std::string& package, bool only_if_later, const Inventory& inventory,
                              const LookUp& look_up) {
  const Distribution* user = inventory.find(package);
  if (user == nullptr || (only_if_later && series_date(*user).empty())) return "";
  std::string_view latest = only_if_later ? series_date(*user) : "";
  std::string found;
  for (const Requirement& requirement : user->requirements) {
    const Distribution* dependency = inventory.find(requirement.name);
    if (dependency == nullptr || look_up("package-role", dependency->name).value_or("abi") != "abi" ||
        series_date(*dependency) <= latest)
      continue;
    latest = series_date(*dependency);
    found = fmt::format("{}<{}", dependency->name, parse_version(dependency->version)->series(2));
  }
  return found;
}

std::string compute(std::string_view table, const std::string& key, const Event* event, const Inventory& inventory,
                    const LookUp& look_up) {
  if (table == "installed-version") {
    const auto version = version_in(inventory, normal_name(key));
    return version ? version->text() : "";
  }
  if (table == "package-of") return package_of(key, inventory, look_up);
  if (table == "requirement-for") return requirement_for(key, event, inventory, look_up);
  if (table.ends_with("-dependency")) return newest_dependency(key, table == "later-dependency", inventory, look_up);
  if (table == "contemporary") {
    const std::vector<std::string_view> pair = split(key, ' ');
    return pair.size() == 2 ? contemporary(std::string(pair[0]), std::string(pair[1]), inventory) : "";
  }
  // The distribution may be a flavour of the package, such as tensorflow-cpu.
  const std::string package =
      inventory.provider_of(key) != nullptr ? inventory.provider_of(key)->name : std::string(cataloged_package(key));
  const auto installed = version_in(inventory, package);
  const auto history = history_of(key, installed);
  if (!history) return "";
  return table == "name-history" ? history_text(*history, installed) : package + text_of(history->releases);
}

}  // namespace

const std::vector<std::string>& computed_tables() {
  static const std::vector<std::string> ids{"installed-version", "package-of",      "requirement-for",
                                            "contemporary",      "releases-with",   "name-history",
                                            "newest-dependency", "later-dependency"};
  return ids;
}

std::optional<std::string> computed_value(std::string_view table, const std::string& key, const Event* event,
                                          const Inventory& inventory, const LookUp& look_up) {
  if (std::ranges::count(computed_tables(), table) == 0) return std::nullopt;
  std::string value = compute(table, key, event, inventory, look_up);
  return value.empty() ? std::nullopt : std::optional(std::move(value));
}

Inventory inventory_from(const Facts& facts, const std::string& framework, const LookUp& look_up) {
  const auto fact = [&](std::string_view name) {
    const auto found = facts.find(name);
    return found == facts.end() ? std::string() : found->second.value;
  };
  const std::string os = fact("os");
  Inventory inventory{.markers = {{"sys_platform", os == "windows" ? "win32"
                                                   : os == "macos" ? "darwin"
                                                                   : "linux"},
                                  {"platform_system", os == "windows" ? "Windows"
                                                      : os == "macos" ? "Darwin"
                                                                      : "Linux"}},
                      .pip = fact("installer") == "uv" ? "uv" : "pip"};
  if (const auto python = parse_version(fact("python")))
    inventory.markers.insert({{"python_version", python->series(2)}, {"python_full_version", python->series(3)}});

  const auto add = [&](const std::string& id, const std::string& text) {
    std::string module = look_up("module-of-framework", id).value_or(id);
    std::ranges::replace(module, '-', '_');
    std::string name = releases_of(normal_name(module)).empty() ? package_of(module, {}, look_up) : normal_name(module);
    // Pinning onnxruntime would install it over onnxruntime-gpu, so a name that the log does not give is not guessed.
    if (const std::string listed = fact("distribution." + id); !listed.empty()) {
      name = normal_name(listed);
    } else if (look_up("has-flavours", name)) {
      return;
    }
    if (name.empty()) return;
    Distribution& distribution = inventory.installed[name];
    const auto version = parse_version(text);
    distribution.name = name;
    if (!version) return;
    distribution.version = text;
    for (const Release& release : releases_of(name)) {
      if (release.version == *version && version->release.size() >= 3) distribution.declared = release.declared();
    }
  };
  if (look_up("module-of-framework", framework)) add(framework, "");
  constexpr std::string_view prefix = "version.";
  for (auto entry = facts.lower_bound(prefix); entry != facts.end() && entry->first.starts_with(prefix); ++entry)
    add(entry->first.substr(prefix.size()), entry->second.value);
  apply_markers(inventory);
  return inventory;
}

void add_package_facts(const Inventory& inventory, const LookUp& look_up, Facts& facts) {
  const auto add = [&](const std::string& name, const std::string& value) {
    const auto known = facts.find(name);
    if (!value.empty() && (known == facts.end() || known->second.weak)) facts[name] = {value};
  };
  for (const auto& [name, distribution] : inventory.installed) {
    const auto id = look_up("package-name", name);
    if (id || !releases_of(name).empty() || look_up("package-role", name))
      add("version." + id.value_or(name), distribution.version);
    if (const auto cuda = look_up("cuda-of-wheel", name)) add("cuda.wheels", *cuda);
  }
  const auto python = inventory.markers.find("python_full_version");
  if (python != inventory.markers.end()) add("python", python->second);
  add("installer.conda", inventory.conda);
  const auto by_conda = [&](const auto& entry) {
    return entry.second.installer == "conda" || look_up("package-role", entry.first) != "framework";
  };
  const bool conda = !inventory.conda.empty() && std::ranges::all_of(inventory.installed, by_conda);
  facts["installer"] = {conda ? "conda" : inventory.pip == "uv" ? "uv" : "pip"};
}

}  // namespace checkfail
