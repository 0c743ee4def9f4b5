#include <re2/re2.h>

#include <algorithm>

#include "distributions.h"
#include "installation.h"
#include "library_probes.h"
#include "paths.h"

namespace probe {
namespace {

using Installed = std::map<std::string, Distribution>;  // The copy that Python finds, by name.

struct Problem {
  std::string kind;
  std::vector<std::string> names;
  std::string text;
};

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

// Packages installed by conda or the system often have no dist-info, and their packagers change their requirements.
void find_unmet(const Installation& installation, const Installed& installed, std::vector<Problem>& problems) {
  static const RE2 unconditional(R"(([\w.-]+)\s*(?:\[[^\]]*\])?\s*\(?([^;()@]*)\)?\s*)");
  for (const auto& [name, distribution] : installed) {
    if (distribution.installer != "pip" && distribution.installer != "uv") continue;
    for (const std::string& requirement : distribution.requirements) {
      std::string wanted;
      std::string specifiers;
      if (!RE2::FullMatch(requirement, unconditional, &wanted, &specifiers)) continue;
      const auto found = installed.find(normal_name(wanted));
      std::string text = name;
      text.append(" ").append(distribution.version).append(" requires ").append(requirement);
      if (found != installed.end()) {
        if (breaks(found->second.version, specifiers))
          problems.push_back(
              {"unmet", {name, found->first}, text + ", and " + found->second.version + " is installed"});
        continue;
      }
      std::string module = normal_name(wanted);
      std::replace(module.begin(), module.end(), '-', '_');
      if (!is_importable(installation, module) && installation.find(wanted + "*.egg-info").empty())
        problems.push_back({"unmet", {name, normal_name(wanted)}, text + ", which is not installed"});
    }
  }
}

// conda's record of a package names the dist-info that it wrote, whatever conda calls the package.
void find_twice_installed(const Installation& installation, std::vector<Problem>& problems) {
  static const RE2 record(R"(site-packages/([\w.]+)-([\w.+!]+)\.dist-info/METADATA)");
  std::map<std::string, std::string> by_pip;
  for (const Distribution& distribution : read_distributions(installation.import_path())) {
    if (distribution.installer == "pip" && distribution.folder.starts_with(installation.prefix()))
      by_pip.emplace(distribution.name, distribution.version);
  }
  for (const std::string& path : installation.find("@prefix/conda-meta/*.json")) {
    const MappedFile file(path);
    std::string name;
    std::string version;
    if (!RE2::PartialMatch(re2::StringPiece(file.bytes().data(), file.bytes().size()), record, &name, &version))
      continue;
    const auto found = by_pip.find(normal_name(name));
    if (found == by_pip.end() || found->second == version) continue;
    problems.push_back(
        {"twice", {found->first}, "conda installed " + found->first + " " + version + ", and pip " + found->second});
  }
}

void find_shadowed(const std::vector<Distribution>& all, const Installed& installed, std::vector<Problem>& problems) {
  for (const Distribution& hidden : all) {
    const Distribution& first = installed.at(hidden.name);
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
  const std::vector<Distribution> all = read_distributions(installation.import_path());
  Installed installed;
  for (const Distribution& distribution : all) installed.emplace(distribution.name, distribution);

  std::vector<Problem> problems;
  find_shadowed(all, installed, problems);
  find_twice_installed(installation, problems);
  find_unmet(installation, installed, problems);
  observe_problems(problems, normal_name(request.argument("suspect")));

  if (const std::string module = request.argument("module"); RE2::FullMatch(module, R"(\w+)")) {
    const bool present = is_importable(installation, module);
    observe("packages.module", present ? "present" : "absent");
    if (!present) return failed("no directory on this Python's sys.path has " + module);
  }
  if (problems.empty()) return passed("no conflict among " + std::to_string(installed.size()) + " packages");
  return failed(problems[0].text +
                (problems.size() > 1 ? "; and " + std::to_string(problems.size() - 1) + " more" : ""));
}

}  // namespace probe
