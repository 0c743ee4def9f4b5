#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace probe {

struct KernelLine {
  std::string text;
  std::int64_t time = 0;  // Unix time; 0 if the kernel does not timestamp its lines.
};

// Returns the kernel log lines that contain `part`, oldest first; none if this user may not read the log.
std::vector<KernelLine> kernel_log_lines(const std::string& part);

}  // namespace probe
