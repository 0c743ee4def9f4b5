#include "kernel_log.h"

#include <re2/re2.h>
#include <sys/klog.h>

#include <ctime>

#include "paths.h"

namespace probe {

std::vector<KernelLine> kernel_log_lines(const std::string& part) {
  constexpr int read_all = 3;  // Does not clear the log.
  std::string log(4UL << 20U, '\0');
  const int size = klogctl(read_all, log.data(), static_cast<int>(log.size()));
  log.resize(size > 0 ? static_cast<std::size_t>(size) : 0);
  // Its timestamps count from boot and pause during a suspend, like the monotonic clock.
  timespec awake{};
  clock_gettime(CLOCK_MONOTONIC, &awake);
  const std::int64_t boot = std::time(nullptr) - awake.tv_sec;
  std::vector<KernelLine> lines;
  for (const std::string& line : split(log, '\n')) {
    const std::size_t at = line.find(part);
    if (at == std::string::npos) continue;
    std::int64_t seconds = 0;
    const bool stamped = RE2::PartialMatch(line, R"(^(?:<\d+>)?\[ *(\d{1,12})\.\d+\])", &seconds);
    lines.push_back({line.substr(at), stamped ? boot + seconds : 0});
  }
  return lines;
}

}  // namespace probe
