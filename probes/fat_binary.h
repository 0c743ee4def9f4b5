#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

namespace probe {

struct GpuCode {
  bool is_ptx = false;
  unsigned architecture = 0;  // 86 for compute capability 8.6.
  char suffix = 0;            // 'a' runs on that capability only, and 'f' within its major version.

  bool operator<(const GpuCode& other) const {
    return std::tie(is_ptx, architecture, suffix) < std::tie(other.is_ptx, other.architecture, other.suffix);
  }
};

// Returns the kinds of GPU code in a .nv_fatbin section; nullopt if it cannot be parsed.
std::optional<std::set<GpuCode>> gpu_code_in(std::string_view section);

// Returns the kinds of GPU code in an ELF file. The layout is undocumented, so anything unexpected returns an empty
// set.
std::set<GpuCode> read_gpu_code(const std::string& path);

bool runs_on(const GpuCode& code, unsigned capability);

// Returns nvcc's name for it: "sm_86", "compute_90a".
std::string nvcc_name(const GpuCode& code);

}  // namespace probe
