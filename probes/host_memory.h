#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace probe {

struct MemoryCgroup {
  std::optional<std::uint64_t> limit;
  std::uint64_t used = 0;  // Without the page cache that the kernel would drop first.
  std::optional<std::uint64_t> oom_kills;
};

// Returns this process's memory cgroup, and then its ancestors.
std::vector<MemoryCgroup> memory_cgroups();

// Returns the bytes that this process can take without swapping or reaching a cgroup's limit; 0 if that is unknown.
std::uint64_t available_host_memory();

}  // namespace probe
