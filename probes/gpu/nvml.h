#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpu/library.h"

namespace probe {

// The NVML queries that probes use. They need no CUDA context and do not touch GPU memory.
class Nvml {
 public:
  enum class Mode { shared, exclusive, prohibited };

  struct Memory {
    std::uint64_t total;
    std::uint64_t free;
    std::uint64_t used;
  };

  // A field keeps its default if the GPU does not support the query, or this user may not make it.
  struct GpuInfo {
    std::string name;
    std::string uuid;
    std::string capability;  // "8.6".
    bool lost = false;       // It has fallen off the bus.
    std::optional<Memory> memory;
    std::optional<Mode> mode;
    bool mig = false;
    std::optional<std::uint64_t> ecc_errors;  // Uncorrectable ones, since the driver was loaded.
    bool remap_pending = false;
    bool remap_failed = false;
    std::map<unsigned, std::uint64_t> holders;  // Bytes by pid. In a container, the pids may be the host's.
  };

  explicit Nvml(Library library);

  explicit operator bool() const { return status_ == 0; }
  std::string why_not() const;

  // Returns a version such as "550.90.07"; empty if NVML does not work.
  std::string driver_version() const;

  // Returns the GPUs in NVML's order (PCI bus order), which may differ from CUDA's; empty if NVML does not work.
  // CUDA_VISIBLE_DEVICES hides none of them. A lost GPU keeps its place, so that the others keep their indexes.
  std::vector<GpuInfo> gpus() const;
  // Whether it counts a GPU that this process may not open, as under a scheduler's cgroup.
  bool denies_a_gpu() const;
  std::optional<GpuInfo> gpu_at(const std::string& pci_bus_id) const;
  std::optional<GpuInfo> gpu_called(const std::string& uuid) const;  // Also finds MIG instances.

 private:
  template <typename... Arguments>
  int ask(const char* function, Arguments... arguments) const;
  template <typename... Device>
  std::string text_of(const char* function, Device... device) const;
  void read_health(void* device, GpuInfo& gpu) const;
  void read_holders(void* device, GpuInfo& gpu) const;
  GpuInfo describe(void* device) const;

  Library library_;
  int status_;
};

}  // namespace probe
