#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <optional>
#include <set>

#include "host_memory.h"
#include "kernel_log.h"
#include "paths.h"
#include "probes.h"

namespace probe {
namespace {

std::string gibibytes(std::uint64_t bytes) {
  return bytes < 1ULL << 30U ? std::to_string(bytes >> 20U) + " MiB" : std::to_string(bytes >> 30U) + " GiB";
}

// Returns the file system's size, or 0 if it is unknown.
std::uint64_t observe_space(const std::string& name, const char* folder) {
  struct statvfs space {};
  if (statvfs(folder, &space) != 0 || space.f_blocks == 0) return 0;
  observe("host." + name + "_total", std::to_string(space.f_blocks * space.f_frsize));
  observe("host." + name + "_free", std::to_string(space.f_bavail * space.f_frsize));
  return space.f_blocks * space.f_frsize;
}

// Returns the lowest memory limit of this process's cgroup and its ancestors.
std::optional<std::uint64_t> observe_cgroup(std::uint64_t memory) {
  std::optional<std::uint64_t> lowest;
  std::optional<std::uint64_t> kills;
  for (const MemoryCgroup& group : memory_cgroups()) {
    if (group.limit && *group.limit < lowest.value_or(memory)) lowest = group.limit;
    if (!kills) kills = group.oom_kills;
  }
  if (lowest) observe("host.memory_limit", std::to_string(*lowest));
  if (kills) observe("host.oom_kills", std::to_string(*kills));
  return lowest;
}

void observe_limits() {
  const std::array<std::pair<const char*, decltype(RLIMIT_AS)>, 5> limits{{{"open_files", RLIMIT_NOFILE},
                                                                           {"processes", RLIMIT_NPROC},
                                                                           {"locked_memory", RLIMIT_MEMLOCK},
                                                                           {"address_space", RLIMIT_AS},
                                                                           {"data_size", RLIMIT_DATA}}};
  for (const auto& [name, resource] : limits) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      observe(std::string("host.") + name, std::to_string(limit.rlim_cur));
  }
}

// Returns what is wrong with the limits on memory; empty if they let a process use all of it.
std::string memory_limit_fault(std::uint64_t memory) {
  for (const auto& [flag, resource] : {std::pair("-v", RLIMIT_AS), {"-d", RLIMIT_DATA}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= memory) continue;
    if (limit.rlim_max >= memory) observe("host.can_raise", "true");
    return std::string("`ulimit ") + flag + "` lets a process allocate only " + gibibytes(limit.rlim_cur);
  }
  return "";
}

// The dynamic loader only warns of an entry that it cannot load. Returns the first such entry; empty if there is none.
std::string observe_preloads() {
  std::string list = variable("LD_PRELOAD");
  if (list.empty()) return "";
  observe("host.preload", list);
  std::ranges::replace(list, ' ', ':');
  std::vector<std::string> loaded;
  std::string ignored;
  for (const std::string& entry : split(list, ':')) {
    if (dlopen(entry.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr) {
      loaded.push_back(entry);
    } else if (ignored.empty()) {
      ignored = entry;
    }
  }
  if (!ignored.empty()) {
    observe("host.preload_ignored", ignored);
    observe("host.preload_remedy", join(loaded, ":"));
  }
  return ignored;
}

void observe_processor() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (!line.starts_with("flags")) continue;
    const std::vector<std::string> flags = split(line, ' ');
    std::vector<std::string> lacking;
    for (const char* flag : {"sse4_2", "avx", "avx2", "fma", "avx512f"}) {
      if (std::find(flags.begin(), flags.end(), flag) == flags.end()) lacking.emplace_back(flag);
    }
    observe("host.cpu_lacks", lacking.empty() ? "nothing" : join(lacking, " "));
    return;
  }
}

// A failing GPU repeats its errors, so only the last line for each GPU and Xid number is kept.
void observe_xids(const std::vector<KernelLine>& xids) {
  constexpr std::size_t max_kept = 16;
  constexpr std::size_t longest = 200;
  observe("host.last_xid", xids.back().text);
  std::set<std::string> kinds;
  std::vector<std::string> lines;
  for (auto xid = xids.rbegin(); xid != xids.rend() && lines.size() < max_kept; ++xid) {
    if (xid->time > 0 && kinds.insert(xid->text.substr(0, xid->text.find(','))).second)
      lines.insert(lines.begin(), std::to_string(xid->time) + " " + xid->text.substr(0, longest));
  }
  if (!lines.empty()) observe("host.xids", join(lines, "\n"));
}

// Rounds, because identical machines differ by a few pages, while a missing memory module changes far more.
std::string roughly(std::uint64_t bytes) {
  std::uint64_t step = 1ULL << 30U;
  while (bytes / step >= 64) step *= 2;
  return "about " + gibibytes((bytes + step / 2) / step * step);
}

}  // namespace

Verdict host(const Request&) {
  struct sysinfo machine {};
  sysinfo(&machine);
  const std::uint64_t memory = std::uint64_t{machine.totalram} * machine.mem_unit;
  observe("host.memory", std::to_string(memory));
  observe("host.memory_size", roughly(memory));
  if (utsname system{}; uname(&system) == 0) observe("host.kernel", system.release);
  observe("host.swap", std::to_string(std::uint64_t{machine.totalswap} * machine.mem_unit));
  const auto limit = observe_cgroup(memory);
  const std::uint64_t shm = observe_space("shm", "/dev/shm");
  announce("statvfs");  // The working directory may be on an unreachable file server.
  observe_space("disk", ".");
  observe_limits();
  observe_processor();

  std::string detail = gibibytes(memory) + " of memory" + (limit ? ", limited to " + gibibytes(*limit) : "") +
                       "; /dev/shm has " + gibibytes(shm);
  const std::vector<KernelLine> xids = kernel_log_lines("NVRM: Xid");
  if (!xids.empty()) {
    observe_xids(xids);
    detail += "; the kernel log has " + std::to_string(xids.size()) + " Xid line(s), the last: " + xids.back().text;
  }
  if (const std::string ignored = observe_preloads(); !ignored.empty())
    return failed("LD_PRELOAD names " + ignored + ", which cannot be loaded; " + detail);
  if (!variable("LD_PRELOAD").empty()) detail += "; LD_PRELOAD puts " + variable("LD_PRELOAD") + " into every process";
  const std::string fault = memory_limit_fault(limit.value_or(memory));
  return fault.empty() ? passed(detail) : failed(fault + ", of " + detail);
}

}  // namespace probe
