#include <re2/re2.h>

#include <algorithm>
#include <filesystem>

#include "library_probes.h"
#include "paths.h"
#include "python/inventory_reader.h"

namespace probe {
namespace {

using checkfail::Inventory;

struct Problem {
  std::string kind;
  std::vector<std::string> names;
  std::string text;
};

void find_twice_installed(const std::vector<InstalledDistribution>& all, std::vector<Problem>& problems) {
  for (const InstalledDistribution& one : all) {
    if (one.installer == "conda" || one.conda_version.empty() || one.conda_version == one.version) continue;
    problems.push_back(
        {"twice", {one.name}, "conda installed " + one.name + " " + one.conda_version + ", and pip " + one.version});
  }
}

void find_shadowed(const std::vector<InstalledDistribution>& all, const Inventory& inventory,
                   std::vector<Problem>& problems) {
  for (const InstalledDistribution& hidden : all) {
    const checkfail::Distribution& first = *inventory.find(hidden.name);
    if (first.version == hidden.version || first.folder == hidden.folder ||
        first.folder.find("/.local/lib/") == std::string::npos)
      continue;
    if (hidden.folder.starts_with("/usr/lib")) continue;  // Overriding system packages is what ~/.local is for.
    problems.push_back(
        {"shadowed",
         {hidden.name},
         hidden.name + " " + first.version + " in ~/.local shadows the environment's " + hidden.version});
  }
}

void find_file_problems(const Inventory& inventory, std::vector<Problem>& problems) {
  for (const auto& [name, distribution] : inventory.installed) {
    if (distribution.gone.empty()) continue;
    const std::string others = distribution.gone.size() > 1 ? " and other files" : "";
    problems.push_back({"gone",
                        {name},
                        distribution.name + " " + distribution.version + " has lost " + distribution.gone[0] + others});
  }
  for (const checkfail::Overlap& overlap : inventory.overlaps) {
    problems.push_back({"overlap",
                        {overlap.first, overlap.second},
                        overlap.first + " and " + overlap.second + " both installed " + overlap.file});
  }
  for (const auto& [module, file] : inventory.hidden)
    problems.push_back({"hidden", {module}, name_of(file) + " in the project hides the module " + module});
}

// Python puts the script's own directory on the path, and neither the project's root nor its src/.
void observe_project_module(const std::string& module, const std::string& script_folder) {
  constexpr int max_levels = 3;
  std::error_code ignored;
  std::vector<std::string> folders{std::filesystem::current_path(ignored)};
  for (std::string above = script_folder; !above.empty() && folders.size() <= max_levels;)
    folders.push_back(above = folder_of(above));
  for (const std::string& root : folders) {
    for (const std::string& folder : {root, root + "/src"}) {
      if (folder == script_folder ||
          (!is_file(std::filesystem::path(folder) / (module + ".py")) && find_files(folder, module + "/*.py").empty()))
        continue;
      observe("packages.module_folder", folder);
      return observe("packages.module_path",
                     variable("PYTHONPATH").empty() ? folder : folder + ":" + variable("PYTHONPATH"));
    }
  }
}

// For a saved report, whose reader cannot ask the environment.
void observe_versions(const Inventory& inventory, const std::string& names) {
  std::vector<std::string> pins;
  for (const std::string& name : split(names, ' ')) {
    if (const checkfail::Distribution* found = inventory.find(name)) pins.push_back(name + "==" + found->version);
  }
  if (!pins.empty()) observe("packages.versions", join(pins, " "));
  observe("packages.installer", inventory.pip);
}

// Records only one of each kind, to keep pasted reports short.
void observe_problems(const std::vector<Problem>& problems, const std::string& suspect) {
  std::map<std::string, std::string> firsts;
  for (const Problem& problem : problems) {
    firsts.emplace(problem.kind, problem.text);
    if (std::count(problem.names.begin(), problem.names.end(), suspect) > 0) firsts.emplace("related", problem.text);
  }
  for (const auto& [kind, text] : firsts) observe("packages." + kind, text);
}

}  // namespace

Verdict packages(const Request& request) {
  if (request.python.empty()) return skipped("there is no Python to test");
  const Installation installation(request);
  if (installation.unreadable()) return skipped(request.python + " did not report where its packages are");
  const std::vector<InstalledDistribution> all = read_distributions(installation);
  const Inventory inventory = read_inventory(request, installation, all);

  std::vector<Problem> problems;
  find_file_problems(inventory, problems);
  find_shadowed(all, inventory, problems);
  find_twice_installed(all, problems);
  for (const checkfail::Conflict& conflict : conflicts_in(inventory))
    problems.push_back({"unmet", {conflict.requirer, conflict.requirement.name}, conflict.text});
  observe_versions(inventory, request.argument("versions"));
  observe_problems(problems, checkfail::normal_name(request.argument("suspect")));

  if (const std::string module = request.argument("module"); RE2::FullMatch(module, R"(\w+)")) {
    const bool present = is_importable(installation, module);
    observe("packages.module", present ? "present" : "absent");
    if (!present) observe_project_module(module, request.argument("folder"));
    if (!present) return failed("no directory on this Python's sys.path has " + module);
  }
  if (problems.empty()) return passed("no conflict among " + std::to_string(inventory.installed.size()) + " packages");
  return failed(problems[0].text +
                (problems.size() > 1 ? "; and " + std::to_string(problems.size() - 1) + " more" : ""));
}

Verdict inventory(const Request& request) {
  const Installation installation(request);
  if (request.python.empty() || installation.unreadable()) return skipped("the interpreter did not respond");
  observe("inventory", inventory_json(read_inventory(request, installation, read_distributions(installation))));
  return passed("");
}

}  // namespace probe
