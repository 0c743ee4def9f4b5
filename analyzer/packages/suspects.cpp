#include "packages/suspects.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "packages/catalog.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail {
namespace {

using MaybeText = std::optional<std::string>;

// The start of a message names what failed. The rest is often general advice, which names other packages.
constexpr std::size_t max_message_bytes = 4000;

MaybeText if_any(std::string text) {
  return text.empty() ? std::nullopt : MaybeText(std::move(text));
}

std::string top_of(std::string_view module) {
  return std::string(module.substr(0, module.find('.')));
}

std::string_view base_name(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

class Suspects {
 public:
  Suspects(const Event& event, const Inventory& inventory, const LookUp& look_up)
      : event_(event), inventory_(inventory), look_up_(look_up), message_(event.message.substr(0, max_message_bytes)) {}

  // The package whose code asked for what failed; nothing if that is the user's own.
  MaybeText caller() const {
    for (const Frame& frame : event_.frames) {
      if (!frame.python || frame.file.starts_with("<frozen") || look_up_("look-up-hook", frame.function)) continue;
      if (const std::string module = module_at(frame.file); !module.empty())
        return if_any(package_of(module, inventory_, look_up_));
      if (look_up_("file-owner", frame.file) != "installed" && !frame.file.ends_with(".pyx")) break;
    }
    return std::nullopt;
  }

  // The package of the module that lacks a name or a submodule.
  MaybeText provider() const {
    static const Pattern module(R"((?:No module named|from|module) '([\w.]+)')");
    const Match match = module.find(message_);
    return match ? if_any(package_of(match[1], inventory_, look_up_)) : std::nullopt;
  }

  // The outermost installed module that was being imported.
  MaybeText importing() const {
    MaybeText outermost;
    for (const Frame& frame : event_.frames) {
      if (frame.function == "<module>" && !frame.file.ends_with("__main__.py") && !module_at(frame.file).empty())
        outermost = module_at(frame.file);
    }
    return outermost;
  }

  // With `both_named`, the error must name the requirement as well as its requirer.
  std::optional<Conflict> conflict(bool both_named) const {
    const std::vector<Conflict> all = conflicts_in(inventory_);
    if (all.empty()) return std::nullopt;
    const std::vector<std::string> named = packages();
    std::optional<Conflict> weaker;
    for (const std::string& name : named) {
      for (const Conflict& conflict : all) {
        if (conflict.requirer != name) continue;
        if (std::ranges::count(named, conflict.requirement.name) > 0 || mentions_package(conflict.requirement.name))
          return conflict;
        if (!weaker) weaker = conflict;
      }
    }
    return both_named ? std::nullopt : weaker;
  }

  // The import passes through each of these, so it could fail next at any of them.
  std::string requirers() const {
    const std::vector<Conflict> all = conflicts_in(inventory_);
    std::vector<std::string> names = packages();
    std::erase_if(names,
                  [&](const std::string& name) { return std::ranges::count(all, name, &Conflict::requirer) == 0; });
    return join(names, " ");
  }

  // The distribution that lacks a file which the error names, and that file.
  std::optional<std::pair<const Distribution*, std::string>> damaged() const {
    if (!inventory_.complete) return std::nullopt;
    for (const std::string& name : with_dependencies(packages(), inventory_)) {
      const Distribution* distribution = inventory_.find(name);
      if (distribution == nullptr) continue;
      for (const std::string& file : distribution->gone) {
        if (names_file(file)) return std::pair(distribution, file);
      }
    }
    return std::nullopt;
  }

  // Files of two releases are mixed in a package that was being imported, or in a library that failed to load.
  const Overlap* overlap() const {
    if (inventory_.overlaps.empty()) return nullptr;
    const std::vector<std::string> modules = modules_of(event_);
    const std::vector<std::string> used = with_dependencies(packages(), inventory_);
    for (const Overlap& overlap : inventory_.overlaps) {
      const std::string top = overlap.file.substr(0, overlap.file.find('/'));
      const bool raised_there = !modules.empty() && modules[0] == top && (importing() || mentions("module '" + top));
      const bool is_used = std::ranges::count(used, overlap.first) + std::ranges::count(used, overlap.second) > 0;
      const bool loads_it = is_used && (mentions_package(overlap.first) || mentions_package(overlap.second));
      if (raised_there || loads_it) return &overlap;
    }
    return nullptr;
  }

  // A file of the user's that Python imported in place of a module of the same name.
  MaybeText hiding_file() const {
    static const Pattern with_path(R"(from (?:partially initialized module )?'(\w+)'[^(]{0,60}\(([^()]+\.py)\))");
    static const Pattern python_says(R"(consider renaming '([^']+\.py)')");
    static const Pattern imports(R"(^(?:from|import) (\w+))");
    if (const Match match = python_says.find(message_)) return std::string(match[1]);
    const auto hides = [&](std::string_view module, std::string_view path) {
      return base_name(path) == std::string(module) + ".py" && look_up_("file-owner", path) == "program" &&
             is_well_known(module);
    };
    if (const Match match = with_path.find(message_); match && hides(match[1], match[2])) return std::string(match[2]);
    for (std::size_t i = 0; i < event_.frames.size(); ++i) {
      const Frame& frame = event_.frames[i];
      const std::string module = top_of(base_name(frame.file));
      if (frame.function != "<module>" || !hides(module, frame.file)) continue;
      const bool by_library =
          i + 1 < event_.frames.size() && look_up_("file-owner", event_.frames[i + 1].file) == "installed" &&
          imports.find(event_.frames[i + 1].code) && imports.find(event_.frames[i + 1].code)[1] == module;
      if (by_library || names_module(module)) return frame.file;
    }
    for (const auto& [module, file] : inventory_.hidden) {
      if (names_module(module)) return file;
    }
    return std::nullopt;
  }

 private:
  // `pip install --target` puts packages into a directory of any name.
  std::string module_at(const std::string& path) const {
    if (contains(path, "-packages")) return installed_module(path);
    for (const auto& [name, distribution] : inventory_.installed) {
      if (distribution.folder.empty() || !path.starts_with(distribution.folder + "/")) continue;
      std::string module = installed_module("-packages" + path.substr(distribution.folder.size()));
      if (inventory_.provider_of(module) == &distribution) return module;
    }
    return "";
  }

  bool mentions(const std::string& text) const { return contains(message_, text); }

  bool mentions_word(std::string_view word, std::string_view text) const {
    for (std::size_t at = text.find(word); !word.empty() && at != std::string::npos; at = text.find(word, at + 1)) {
      const std::size_t end = at + word.size();
      if ((at == 0 || !is_word(text[at - 1])) && (end == text.size() || !is_word(text[end]))) return true;
    }
    return false;
  }

  bool names_module(const std::string& module) const {
    return mentions("module '" + module + "'") || mentions("from '" + module + "'") ||
           mentions("'" + module + "' is not a package");
  }

  // By its name, or by a library or symbol that the rules say is in it.
  bool mentions_package(const std::string& name) const {
    if (mentions_word(name, normal_name(message_))) return true;
    const auto stem = look_up_("library-of-package", name);
    return stem && (mentions("lib" + *stem) || mentions("symbol: " + *stem) || mentions("symbol: __" + *stem));
  }

  bool names_file(const std::string& file) const {
    const std::string_view name = base_name(file);
    if (contains(name, ".so") && mentions(std::string(name))) return true;
    const std::string module = installed_module("-packages/" + file);
    const std::string last = module.substr(module.rfind('.') + 1);
    const std::string parent = module.substr(0, module.rfind('.'));
    return (!module.empty() && mentions("'" + module + "'")) ||
           (mentions("'" + last + "'") && mentions("'" + parent + "'"));
  }

  bool is_well_known(std::string_view module) const {
    if (look_up_("common-project-module", module)) return false;
    return look_up_("standard-module", module) || !package_of(module, inventory_, look_up_).empty();
  }

  std::vector<std::string> packages() const {
    std::vector<std::string> names;
    const auto add = [&](std::string_view module) {
      std::string name = package_of(module, inventory_, look_up_);
      if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(std::move(name));
    };
    for (const Frame& frame : event_.frames) add(module_at(frame.file));
    for (const std::string& module : modules_of(event_)) add(module);
    return names;
  }

  const Event& event_;
  const Inventory& inventory_;
  const LookUp& look_up_;
  std::string message_;
};

std::string field_of(const Conflict& conflict, std::string_view name) {
  return name == "unmet" ? conflict.text : name == "unmet_by" ? conflict.requirer : conflict.requirement.text();
}

MaybeText any_fault(std::string_view name, const Inventory& inventory) {
  if (name == "hiding_file" && !inventory.hidden.empty()) return inventory.hidden.begin()->second;
  if (name.starts_with("overlap") && !inventory.overlaps.empty())
    return name == "overlap" ? inventory.overlaps[0].first : inventory.overlaps[0].second;
  for (const auto& [package, distribution] : inventory.installed) {
    if (name.starts_with("damaged") && !distribution.gone.empty())
      return name == "damaged" ? package : distribution.gone[0];
  }
  const std::vector<Conflict> conflicts = name.starts_with("unmet") ? conflicts_in(inventory) : std::vector<Conflict>();
  return conflicts.empty() ? std::nullopt : MaybeText(field_of(conflicts[0], name));
}

}  // namespace

std::string installed_module(std::string_view path) {
  static const Pattern installed(R"(-packages[/\\]((?:\w+[/\\])*\w+)\.(?:[\w-]+\.)?(?:py|so|pyd)\b)");
  const Match match = contains(path, "-packages") ? installed.find(path, path.rfind("-packages")) : Match();
  if (!match) return "";
  std::string module(match[1]);
  std::ranges::replace_if(
      module, [](char c) { return c == '/' || c == '\\'; }, '.');
  return module.ends_with(".__init__") ? module.substr(0, module.rfind('.')) : module;
}

std::vector<std::string> modules_of(const Event& event) {
  static const Pattern named(R"((?:[Mm]odule(?: named)?|from) '(\w+(?:\.protobuf)?)|-packages[/\\](\w+)|\b(\w+)::)");
  std::vector<std::string> modules;
  const auto add = [&](std::string module) {
    if (!module.empty() && std::ranges::count(modules, module) == 0) modules.push_back(std::move(module));
  };
  const std::string_view message = std::string_view(event.message).substr(0, max_message_bytes);
  for (Match match = named.find(message); match; match = named.find(message, match.end()))
    add(fmt::format("{}{}{}", match[1], match[2], match[3]));
  for (const Frame& frame : event.frames) add(top_of(installed_module(frame.file)));
  return modules;
}

std::string package_of(std::string_view module_or_path, const Inventory& inventory, const LookUp& look_up) {
  const std::string module =
      contains(module_or_path, "-packages") ? installed_module(module_or_path) : std::string(module_or_path);
  if (module.empty()) return "";
  if (const Distribution* provider = inventory.provider_of(module)) return provider->name;
  if (inventory.complete) return "";
  if (const std::string_view cataloged = cataloged_package(module); !cataloged.empty()) return std::string(cataloged);
  return normal_name(look_up("module-package", top_of(module)).value_or(""));
}

std::string requirement_for(const std::string& module, const Event* event, const Inventory& inventory,
                            const LookUp& look_up) {
  const auto known = look_up("module-package", module);
  const std::string name =
      normal_name(known.value_or(look_up("module-package", top_of(module)).value_or(top_of(module))));
  // An optional dependency is in its user's metadata, with the range that works.
  for (const std::string& used : event != nullptr ? modules_of(*event) : std::vector<std::string>()) {
    const Distribution* user = inventory.complete ? inventory.provider_of(used) : nullptr;
    for (const std::string& line : user != nullptr ? user->declared : std::vector<std::string>()) {
      const auto requirement = parse_requirement(line);
      if (!requirement || requirement->name != name || contains(line, "@")) continue;
      // A development extra pins what its authors test with, so only a lower bound is taken from an extra.
      Range range = simplified(requirement->range);
      std::erase_if(range, [&](const Specifier& bound) { return bound.relation[0] != '>'; });
      return Requirement{.name = name, .range = contains(requirement->marker, "python") ? Range() : range}.text();
    }
  }
  return known || look_up("module-package", top_of(module)) ? name : "";
}

const std::vector<std::string>& suspect_fields() {
  static const std::vector<std::string> names{
      "package.modules",    "package.caller",       "package.provider",     "package.importing",
      "package.unmet",      "package.unmet_by",     "package.all_unmet_by", "package.unmet_requirement",
      "package.damaged",    "package.damaged_file", "package.overlap",      "package.overlap_other",
      "package.hiding_file"};
  return names;
}

std::optional<std::string> suspect_field(std::string_view name, const Event* event, const Inventory& inventory,
                                         const LookUp& look_up) {
  name.remove_prefix(name.find('.') + 1);
  if (event == nullptr) return any_fault(name == "all_unmet_by" ? "unmet_by" : name, inventory);
  if (name == "modules") return "," + join(modules_of(*event), ",");
  const Suspects suspects(*event, inventory, look_up);
  if (name == "caller") return suspects.caller();
  if (name == "provider") return suspects.provider();
  if (name == "importing") return suspects.importing();
  if (name == "hiding_file") return suspects.hiding_file();
  if (name == "all_unmet_by") return if_any(suspects.requirers());
  if (name.starts_with("unmet")) {
    const auto conflict = suspects.conflict(name != "unmet_by");
    return conflict ? MaybeText(field_of(*conflict, name)) : std::nullopt;
  }
  if (name.starts_with("damaged")) {
    const auto damage = suspects.damaged();
    return damage ? MaybeText(name == "damaged" ? damage->first->name : damage->second) : std::nullopt;
  }
  const Overlap* overlap = suspects.overlap();
  return overlap != nullptr ? MaybeText(name == "overlap" ? overlap->first : overlap->second) : std::nullopt;
}

}  // namespace checkfail
