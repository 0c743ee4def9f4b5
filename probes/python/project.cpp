#include "python/project.h"

#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "paths.h"
#include "python/distributions.h"

namespace probe {
namespace {

using checkfail::Inventory;
using checkfail::ProjectFile;

// uv, Poetry, PDM and pylock.toml all write a package's version on the line after its name.
ProjectFile read_lock(const std::string& path, const Inventory& inventory) {
  static const RE2 entry(R"re(\nname = "([\w.-]+)"\r?\nversion = "([\w.+!]+)")re");
  ProjectFile file{path};
  const MappedFile text(path);
  re2::StringPiece rest(text.bytes().data(), text.bytes().size());
  for (std::string name, version; RE2::FindAndConsume(&rest, entry, &name, &version);) {
    name = checkfail::normal_name(name);
    // A lock for several platforms can list several versions, of which the installed one is this platform's.
    const checkfail::Distribution* installed = inventory.find(name);
    if (!file.ranges.contains(name) || (installed != nullptr && installed->version == version))
      file.ranges[name] = "==" + version;
  }
  return file;
}

ProjectFile read_requirements(const std::string& path, const Inventory& inventory) {
  static const RE2 dependencies(R"((?ms)^dependencies *= *\[(.*?)\]\s*$)");
  static const RE2 quoted(R"re(("[^"\n]*"|'[^'\n]*'))re");
  static const RE2 line(R"((?m)^(\w[^#\\\r\n]*))");
  const bool toml = path.ends_with(".toml");
  ProjectFile file{path};
  const MappedFile text(path);
  re2::StringPiece rest(text.bytes().data(), text.bytes().size());
  if (toml && !RE2::PartialMatch(re2::StringPiece(rest), dependencies, &rest)) return file;
  for (std::string found; RE2::FindAndConsume(&rest, toml ? quoted : line, &found);) {
    const auto wanted = checkfail::parse_requirement(toml ? found.substr(1, found.size() - 2) : found);
    if (wanted && checkfail::marker_holds(wanted->marker, inventory.markers))
      file.ranges[wanted->name] = text_of(wanted->range);
  }
  return file;
}

bool is_standard(const std::string& module, const Installation& installation) {
  // These are built in or loaded before the script's directory is on the path, or else no library imports them.
  static const RE2 safe(
      "abc|codecs|encodings|io|os|site|stat|runpy|sitecustomize|this|turtle|wave|cmd|trace|parser|chunk|symbol");
  return !RE2::FullMatch(module, safe) &&
         std::ranges::any_of(installation.import_path(), [&](const std::string& folder) {
           return is_file(folder + "/os.py") &&
                  (is_file(folder + "/" + module + ".py") || is_file(folder + "/" + module + "/__init__.py"));
         });
}

}  // namespace

std::vector<ProjectFile> read_project_files(const Inventory& inventory) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const std::string own = folder_of(inventory.prefix);
  fs::path nearest = fs::current_path(ignored);
  while (nearest.has_relative_path() && !is_file(nearest / "pyproject.toml") &&
         !is_file(nearest / "requirements.txt") && !fs::exists(nearest / ".git", ignored))
    nearest = nearest.parent_path();

  std::vector<ProjectFile> files;
  for (const std::string& folder : std::set<std::string>{own, nearest}) {
    for (const std::string name :
         {"uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "pyproject.toml", "requirements.txt"}) {
      const std::string path = fs::path(folder) / name;
      // uv syncs only the environment in its own project.
      if (!is_file(path) || (name == "uv.lock" && folder != own)) continue;
      files.push_back(name.find("lock") != std::string::npos ? read_lock(path, inventory)
                                                             : read_requirements(path, inventory));
    }
  }
  return files;
}

std::map<std::string, std::string> find_hiding_files(const std::string& folder, const Installation& installation,
                                                     const Inventory& inventory) {
  std::map<std::string, std::string> hiding;
  if (is_file(folder + "/os.py") || folder.ends_with("-packages")) return hiding;
  for (const std::string& file : find_files(folder, "*.py")) {
    const std::string module = std::filesystem::path(file).stem();
    const checkfail::Distribution* provider = inventory.provider_of(module);
    if (!is_stray(module) && (is_standard(module, installation) || (provider != nullptr && !provider->from_source)))
      hiding[module] = file;
  }
  for (const std::string& file : find_files(folder, "*/__init__.py")) {
    const std::string module = name_of(folder_of(file));
    if (!is_stray(module) && is_standard(module, installation)) hiding[module] = folder_of(file);
  }
  return hiding;
}

}  // namespace probe
