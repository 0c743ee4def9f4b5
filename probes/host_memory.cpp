#include "host_memory.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

namespace probe {
namespace {

// Returns the number after `key` in a file of keys and numbers, or the first number if `key` is empty.
std::optional<std::uint64_t> number_in(const std::filesystem::path& path, const std::string& key = "") {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) continue;
  std::uint64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

MemoryCgroup read_cgroup(const std::filesystem::path& folder, bool unified) {
  const std::uint64_t charged = number_in(folder / (unified ? "memory.current" : "memory.usage_in_bytes")).value_or(0);
  const std::uint64_t cache =
      number_in(folder / "memory.stat", unified ? "inactive_file" : "total_inactive_file").value_or(0);
  return {number_in(folder / (unified ? "memory.max" : "memory.limit_in_bytes")), charged - std::min(cache, charged),
          number_in(folder / (unified ? "memory.events" : "memory.oom_control"), "oom_kill")};
}

}  // namespace

// In a container, the mount's root is the cgroup itself.
std::vector<MemoryCgroup> memory_cgroups() {
  std::vector<MemoryCgroup> found;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path mount = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.find(":/") + 2);; group = group.parent_path()) {
      found.push_back(read_cgroup(mount / group, unified));
      if (!group.has_relative_path()) break;
    }
  }
  return found;
}

std::uint64_t available_host_memory() {
  std::uint64_t available = number_in("/proc/meminfo", "MemAvailable:").value_or(0) << 10U;
  for (const MemoryCgroup& group : memory_cgroups()) {
    if (group.limit) available = std::min(available, *group.limit - std::min(group.used, *group.limit));
  }
  return available;
}

}  // namespace probe
