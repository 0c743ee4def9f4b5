#include "python/distributions.h"

#include <re2/re2.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "paths.h"

namespace probe {
namespace {

using checkfail::normal_name;

re2::StringPiece piece_of(const MappedFile& file) {
  return {file.bytes().data(), file.bytes().size()};
}

bool is_code(std::string_view path) {
  const bool outside = path.starts_with("../") || path.starts_with('/');
  const bool test = path.find("/tests/") != std::string_view::npos || path.find("/test/") != std::string_view::npos;
  return !outside && !test &&
         (path.ends_with(".py") || path.ends_with(".so") || path.find(".so.") != std::string_view::npos);
}

std::vector<RecordedFile> read_record(const std::string& path) {
  std::vector<RecordedFile> files;
  std::ifstream record(path);
  for (std::string line; std::getline(record, line);) {
    const std::size_t hash = line.find(',');
    const std::size_t size = line.rfind(',');
    if (hash == size || line[0] == '"' || !is_code(std::string_view(line).substr(0, hash))) continue;
    files.push_back(
        {line.substr(0, hash), line.substr(hash + 1, size - hash - 1), std::strtoull(&line[size + 1], nullptr, 10)});
  }
  return files;
}

// A directory without __init__.py is a namespace, which distributions share.
std::vector<std::string> modules_in(const std::vector<RecordedFile>& files) {
  std::set<std::string> packages;
  for (const RecordedFile& file : files) {
    const std::size_t slash = file.path.find('/');
    if (slash != std::string::npos && file.path.compare(slash, std::string::npos, "/__init__.py") == 0)
      packages.insert(file.path.substr(0, slash));
  }
  std::set<std::string> modules;
  for (const RecordedFile& file : files) {
    const std::size_t end = file.path.find_first_of("/.");
    const std::string top = file.path.substr(0, end);
    if (file.path[end] == '.' ? file.path.find('/') == std::string::npos : packages.contains(top)) {
      modules.insert(top);
    } else if (file.path[end] == '/') {
      modules.insert(top + "." + file.path.substr(end + 1, file.path.find_first_of("/.", end + 1) - end - 1));
    }
  }
  std::erase_if(modules, [](const std::string& module) { return is_stray(module.substr(0, module.find('.'))); });
  return {modules.begin(), modules.end()};
}

InstalledDistribution read_distribution(const std::string& info) {
  static const RE2 name_form(R"([A-Za-z\d][\w.-]*)");
  InstalledDistribution result;
  result.folder = folder_of(info);
  std::ifstream(info + "/INSTALLER") >> result.installer;
  std::ifstream metadata(is_file(info) ? info : info + (info.ends_with(".egg-info") ? "/PKG-INFO" : "/METADATA"));
  for (std::string line; std::getline(metadata, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (line.empty()) break;
    const std::string value = line.substr(line.find(' ') + 1);
    if (line.starts_with("Name: ") && RE2::FullMatch(value, name_form)) result.name = normal_name(value);
    if (line.starts_with("Version: ")) result.version = value;
    if (line.starts_with("Requires-Dist: ")) result.declared.push_back(value);
  }
  const MappedFile origin(info + "/direct_url.json");
  const std::vector<std::string> added = split(variable("PYTHONPATH"), ':');
  result.from_source = RE2::PartialMatch(piece_of(origin), R"("(?:dir|vcs)_info")") ||
                       !result.folder.ends_with("-packages") || std::ranges::count(added, result.folder) > 0;
  result.files = read_record(info + "/RECORD");
  result.modules = modules_in(result.files);
  std::ifstream listed(info + "/top_level.txt");
  for (std::string module; (result.from_source || result.files.empty()) && listed >> module;) {
    if (!is_stray(module)) result.modules.push_back(module);
  }
  return result;
}

// conda's record of a package names the metadata that it wrote, whatever conda calls the package. INSTALLER and RECORD
// are those of the build, and are often wrong.
void read_conda_records(const Installation& installation, std::vector<InstalledDistribution>& all) {
  static const RE2 metadata(R"(site-packages/([\w.]+)-([\w.+!]+)(?:-py[\d.]+)?\.(?:dist-info/METADATA|egg-info))");
  static const RE2 file_name(R"((.*)-[^-]+-[^-]+\.json)");
  static const RE2 file(R"re(site-packages/([^"]+)")re");
  for (const std::string& path : installation.find("@prefix/conda-meta/*.json")) {
    const MappedFile record(path);
    std::string name;
    std::string version;
    if (!RE2::PartialMatch(piece_of(record), metadata, &name, &version)) continue;
    for (InstalledDistribution& distribution : all) {
      if (distribution.name != normal_name(name) || !distribution.folder.starts_with(installation.prefix())) continue;
      distribution.conda_version = version;
      if (distribution.version != version || !RE2::FullMatch(name_of(path), file_name, &distribution.conda_name))
        continue;
      distribution.installer = "conda";
      distribution.from_source = false;
      std::set<std::string> files;
      re2::StringPiece rest = piece_of(record);
      for (std::string found; RE2::FindAndConsume(&rest, file, &found);) {
        if (is_code(found)) files.insert(found);
      }
      distribution.files.clear();
      for (const std::string& found : files) distribution.files.push_back({found});
      if (!files.empty()) distribution.modules = modules_in(distribution.files);
    }
  }
}

}  // namespace

std::vector<InstalledDistribution> read_distributions(const Installation& installation) {
  std::vector<InstalledDistribution> found;
  for (const std::string& folder : installation.import_path()) {
    for (const char* pattern : {"*.dist-info", "*.egg-info"}) {
      for (const std::string& info : find_files(folder, pattern)) found.push_back(read_distribution(info));
    }
  }
  std::erase_if(found, [](const InstalledDistribution& distribution) { return distribution.name.empty(); });
  read_conda_records(installation, found);
  return found;
}

bool is_stray(const std::string& top) {
  static const RE2 stray(
      "tests?|testing|docs?|examples?|samples|benchmarks?|scripts|tools|utils|src|build|bin|setup|conftest|__init__|__"
      "editable__.*");
  return RE2::FullMatch(top, stray);
}

}  // namespace probe
