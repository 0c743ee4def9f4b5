#include "python/inventory_reader.h"

#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "paths.h"
#include "python/package_files.h"
#include "python/project.h"

namespace probe {
namespace {

bool is_on_path(const std::string& program) {
  return std::ranges::any_of(split(variable("PATH"), ':'), [&](const std::string& folder) {
    return folder.starts_with('/') && access((folder + "/" + program).c_str(), X_OK) == 0;
  });
}

std::ptrdiff_t count_installed_by(const checkfail::Inventory& inventory, const std::string& installer) {
  return std::ranges::count_if(inventory.installed,
                               [&](const auto& entry) { return entry.second.installer == installer; });
}

// The one that installed most of the wheels, if it can be run.
std::string wheel_installer(const Installation& installation, const checkfail::Inventory& inventory) {
  const bool has_pip = !installation.find("pip/__main__.py").empty();
  if (is_on_path("uv") && (!has_pip || count_installed_by(inventory, "uv") > count_installed_by(inventory, "pip")))
    return "uv";
  return has_pip ? "pip" : "ensurepip";
}

// The program that made the environment, or else any that can change it. A shell function hides it from PATH.
std::string conda_program(const std::string& prefix) {
  const MappedFile history(prefix + "/conda-meta/history");
  if (history.bytes().empty()) return "";
  std::string used;
  RE2::PartialMatch(re2::StringPiece(history.bytes().data(), history.bytes().size()),
                    R"(# cmd: (?:\S*/)?(micromamba|mamba|conda) )", &used);
  for (const std::string& program : {used, std::string("conda"), std::string("mamba"), std::string("micromamba")}) {
    if (!program.empty() && is_on_path(program)) return program;
  }
  return variable("CONDA_EXE").empty() ? variable("MAMBA_EXE") : variable("CONDA_EXE");
}

// Mixing channels breaks compiled packages, so a fix keeps to the one that Python came from.
std::string conda_channel(const Installation& installation) {
  const std::vector<std::string> records = installation.find("@prefix/conda-meta/python-[0-9]*.json");
  return !records.empty() && MappedFile(records[0]).bytes().find("/conda-forge/") != std::string_view::npos
             ? "conda-forge"
             : "";
}

// conda and the system install some packages without any metadata.
void add_unlisted(const Installation& installation, checkfail::Inventory& inventory) {
  for (const checkfail::Conflict& conflict : conflicts_in(inventory)) {
    const std::string& name = conflict.requirement.name;
    std::string module = name;
    std::ranges::replace(module, '-', '_');
    const bool is_there =
        !installation.find(module + "/__init__.py").empty() || !installation.find(module + ".py").empty();
    if (inventory.find(name) == nullptr && is_there) inventory.installed[name] = {.name = name, .modules = {module}};
  }
}

}  // namespace

bool is_importable(const Installation& installation, const std::string& module) {
  const std::vector<std::string>& folders = installation.import_path();
  return std::any_of(folders.begin(), folders.end(), [&](const std::string& folder) {
    if (is_file(folder)) return MappedFile(folder).bytes().find(module) != std::string_view::npos;  // A zip file.
    for (const char* ending : {"", ".py", ".pyc", ".so", ".*.so"}) {
      if (!find_files(folder, module + ending).empty()) return true;
    }
    const std::vector<std::string> finders = find_files(folder, "__editable__*.py");
    return std::any_of(finders.begin(), finders.end(), [&](const std::string& finder) {
      return MappedFile(finder).bytes().find("'" + module + "'") != std::string_view::npos;
    });
  });
}

checkfail::Inventory read_inventory(const Request& request, const Installation& installation,
                                    const std::vector<InstalledDistribution>& all) {
  checkfail::Inventory inventory{
      .complete = true, .markers = installation.markers(), .python = request.python, .prefix = installation.prefix()};
  for (const InstalledDistribution& distribution : all) inventory.installed.emplace(distribution.name, distribution);
  apply_markers(inventory);
  add_unlisted(installation, inventory);
  inventory.pip = wheel_installer(installation, inventory);
  inventory.conda = conda_program(inventory.prefix);
  inventory.channel = conda_channel(installation);
  inventory.externally_managed = !is_file(inventory.prefix + "/pyvenv.cfg") &&
                                 variable("PIP_BREAK_SYSTEM_PACKAGES").empty() &&
                                 !installation.find("EXTERNALLY-MANAGED").empty();
  if (inventory.externally_managed) inventory.pip = "pip";

  const std::vector<std::string> modules = split(request.argument("modules"), ',');
  std::vector<std::string> suspects;
  for (const auto& [name, distribution] : inventory.installed) {
    const auto is_named = [&](const std::string& own) {
      return std::ranges::count(modules, own) + std::ranges::count(modules, own.substr(0, own.find('.'))) > 0;
    };
    if (request.argument("modules").empty() || std::ranges::any_of(distribution.modules, is_named))
      suspects.push_back(name);
  }
  suspects = with_dependencies(suspects, inventory);
  for (const InstalledDistribution& distribution : all) {
    checkfail::Distribution& found = inventory.installed.at(distribution.name);
    if (found.folder == distribution.folder && found.version == distribution.version &&
        std::ranges::count(suspects, found.name) > 0)
      found.gone = files_gone(distribution);
  }
  inventory.overlaps = find_overlaps(all, inventory);
  inventory.project = read_project_files(inventory);
  std::error_code ignored;
  const std::string folder = request.argument("folder");
  inventory.hidden = find_hiding_files(folder.empty() ? std::filesystem::current_path(ignored).string() : folder,
                                       installation, inventory);
  return inventory;
}

}  // namespace probe
