#include "gpu/loader.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "elf_file.h"
#include "paths.h"

namespace probe {
namespace {

namespace fs = std::filesystem;

#ifdef __aarch64__
constexpr const char* multiarch_folder = "/usr/lib/aarch64-linux-gnu";
#else
constexpr const char* multiarch_folder = "/usr/lib/x86_64-linux-gnu";
#endif

void append(std::vector<std::string>& list, const std::vector<std::string>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// The cache ends in a table of plain strings, among them each library's path.
std::vector<std::string> cached_libraries() {
  std::vector<std::string> paths = split(std::string(MappedFile("/etc/ld.so.cache").bytes()), '\0');
  std::erase_if(paths, [](const std::string& path) { return !path.starts_with('/'); });
  return paths;
}

// The dynamic loader skips a 32-bit library with the right name.
bool is_candidate(const std::string& path) {
  return is_file(path) && !MappedFile(path).bytes().starts_with("\177ELF\1");
}

std::vector<std::string> one_for_each_name(const std::vector<Copy>& copies) {
  std::set<std::string> names;
  std::vector<std::string> paths;
  for (const Copy& copy : copies) {
    if (names.insert(name_of(copy.path)).second) paths.push_back(copy.path);
  }
  return paths;
}

}  // namespace

Loader::Loader(const Request& request) : installation_(request) {
  std::vector<std::string> openers;
  for (const Framework& framework : request.frameworks) {
    const std::size_t before = openers.size();
    for (const std::string& pattern : framework.loaders) append(openers, installation_.find(pattern));
    if (openers.size() == before) continue;  // Frameworks share NVIDIA's wheels, and only some preload them.
    for (const std::string& pattern : framework.preloads) append(preloads_, installation_.find(pattern));
  }
  faithful_ = !openers.empty() || read_elf(request.program).has_value();
  const bool opened_by_executable = openers.empty();
  openers.push_back(installation_.executable());
  for (const std::string& path : openers) {
    const auto elf = read_elf(path);
    if (!elf) continue;
    append(needed_, elf->needed);
    // An executable's RUNPATH never applies to its libraries, and its RPATH only to those that have no RUNPATH.
    const bool is_executable = &path == &openers.back();
    if (!is_executable || runpath_.empty()) append(rpath_, elf->rpath);
    if (!is_executable || opened_by_executable) append(runpath_, elf->runpath);
  }
}

std::vector<Copy> Loader::search(const std::string& pattern, const std::string& asker) const {
  std::vector<Copy> found;
  const auto look_in = [&](const std::vector<std::string>& folders, Route route) {
    for (const std::string& folder : folders) {
      for (const std::string& path : find_files(folder, pattern))
        found.push_back({fs::path(path).lexically_normal(), route});
    }
  };
  const ElfFile elf = read_elf(asker).value_or(ElfFile());
  // A preloaded library finds its own siblings by the usual search.
  if (std::find(preloads_.begin(), preloads_.end(), folder_of(asker)) == preloads_.end())
    look_in(preloads_, Route::preload);
  look_in(elf.rpath, Route::rpath);
  if (elf.runpath.empty()) look_in(rpath_, Route::rpath);
  look_in(split(variable("LD_LIBRARY_PATH"), ':'), Route::library_path);
  look_in(asker.empty() ? runpath_ : elf.runpath, Route::runpath);
  static const std::vector<std::string> cached = cached_libraries();
  for (const std::string& path : cached) {
    if (fnmatch(pattern.c_str(), &path[path.rfind('/') + 1], 0) == 0) found.push_back({path, Route::system});
  }
  look_in({multiarch_folder, "/lib64", "/usr/lib64", "/lib", "/usr/lib"}, Route::system);
  std::erase_if(found, [](const Copy& copy) { return !is_candidate(copy.path); });
  return found;
}

std::vector<Copy> Loader::copies(const std::string& soname, const std::string& asker) const {
  // The program's direct dependencies are loaded before any library requests them.
  const bool programs_own = std::find(needed_.begin(), needed_.end(), soname) != needed_.end();
  std::vector<Copy> distinct;
  for (const Copy& copy : search(soname, programs_own ? "" : asker)) {
    std::error_code ignored;
    const auto same = [&](const Copy& other) { return fs::equivalent(copy.path, other.path, ignored); };
    if (std::none_of(distinct.begin(), distinct.end(), same)) distinct.push_back(copy);
  }
  return distinct;
}

Library Loader::open(const std::string& soname, const std::string& asker) const {
  return open_with_needs(soname, asker, 0);
}

// This process lacks the program's search paths, so what they would find is opened first, by its path.
Library Loader::open_with_needs(const std::string& soname, const std::string& asker, int depth) const {
  constexpr int deepest = 8;  // Dependencies can be circular.
  const std::vector<Copy> found = copies(soname, asker);
  if (found.empty() || Library::is_loaded(soname)) return Library::open(soname);
  const Copy& copy = found[0];
  const ElfFile elf = read_elf(copy.path).value_or(ElfFile());
  for (const std::string& need : elf.needed) {
    if (depth < deepest && !Library::is_loaded(need)) open_with_needs(need, copy.path, depth + 1);
  }
  return Library::open(copy.route == Route::system ? soname : copy.path);
}

std::vector<std::string> Loader::reachable(const std::string& pattern) const {
  return one_for_each_name(search(pattern, ""));
}

std::vector<std::string> Loader::bundled(const std::string& pattern) const {
  std::vector<Copy> found = search(pattern, "");
  std::erase_if(found,
                [](const Copy& copy) { return copy.route == Route::library_path || copy.route == Route::system; });
  return one_for_each_name(found);
}

std::string Loader::needed(const std::string& name_start) const {
  const auto found = std::find_if(needed_.begin(), needed_.end(),
                                  [&](const std::string& name) { return name.starts_with(name_start); });
  return found == needed_.end() ? "" : *found;
}

}  // namespace probe
