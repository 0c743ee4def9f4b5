#include "python/package_files.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <set>
#include <unordered_map>

#include "paths.h"

namespace probe {
namespace {

constexpr std::size_t max_gone = 2000;
constexpr std::uintmax_t max_namespace_stub_bytes = 1000;

// A library that was only stripped is smaller too, but its section headers are still inside it.
bool is_cut_library(const std::string& path) {
  const MappedFile file(path);
  Elf64_Ehdr header{};
  if (file.bytes().size() < sizeof header) return true;
  std::memcpy(&header, file.bytes().data(), sizeof header);
  return header.e_shoff >= file.bytes().size();
}

bool is_required(const std::string& name, const checkfail::Inventory& inventory) {
  return std::ranges::any_of(inventory.installed, [&](const auto& entry) {
    return std::ranges::count(entry.second.requirements, name, &checkfail::Requirement::name) > 0;
  });
}

}  // namespace

std::vector<std::string> files_gone(const InstalledDistribution& distribution) {
  std::vector<std::string> gone;
  // A system's packagers move and delete files without changing the record.
  if (distribution.folder.starts_with("/usr/lib") && distribution.installer != "pip") return gone;
  for (const RecordedFile& file : distribution.files) {
    if (gone.size() == max_gone) break;
    if (is_stray(file.path.substr(0, file.path.find_first_of("/.")))) continue;
    const std::string path = distribution.folder + "/" + file.path;
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    const bool cut = !error && size < file.size && (path.ends_with(".py") ? size == 0 : is_cut_library(path));
    if (error == std::errc::no_such_file_or_directory || cut) gone.push_back(file.path);
  }
  return gone;
}

std::vector<checkfail::Overlap> find_overlaps(const std::vector<InstalledDistribution>& all,
                                              const checkfail::Inventory& inventory) {
  using Owner = std::pair<const InstalledDistribution*, const RecordedFile*>;
  std::unordered_multimap<std::string_view, Owner> owners;
  std::set<std::pair<std::string, std::string>> pairs;
  std::vector<checkfail::Overlap> overlaps;
  for (const InstalledDistribution& distribution : all) {
    for (const RecordedFile& file : distribution.files) {
      const bool stub = file.path.ends_with("__init__.py") && file.size < max_namespace_stub_bytes;
      if (file.hash.empty() || stub || is_stray(file.path.substr(0, file.path.find_first_of("/.")))) continue;
      for (auto [at, end] = owners.equal_range(file.path); at != end; ++at) {
        const InstalledDistribution& other = *at->second.first;
        if (other.folder != distribution.folder || other.name == distribution.name ||
            at->second.second->hash == file.hash || !pairs.emplace(other.name, distribution.name).second)
          continue;
        const auto standing = [&](const InstalledDistribution& one) {
          return std::pair(is_required(one.name, inventory), checkfail::parse_version(one.version));
        };
        const bool keep_other = standing(other) > standing(distribution);
        overlaps.push_back(
            {keep_other ? other.name : distribution.name, keep_other ? distribution.name : other.name, file.path});
      }
      owners.emplace(file.path, Owner(&distribution, &file));
    }
  }
  return overlaps;
}

}  // namespace probe
