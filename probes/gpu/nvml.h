#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpu/library.h"

namespace probe {

// What probes ask of NVML, which answers without a context and without touching a card's memory.
class Nvml {
 public:
  enum class Mode { shared, exclusive, prohibited };

  struct Memory {
    std::uint64_t total;
    std::uint64_t free;
    std::uint64_t used;
  };

  // What a card does not support, or this user may not ask, is left as it is here.
  struct GpuInfo {
    std::string name;
    std::string uuid;
    std::string capability;  // "8.6".
    bool lost = false;       // It no longer answers on the bus.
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

  // "550.90.07"; empty if NVML does not work.
  std::string driver_version() const;

  // In NVML's order, which is the bus's and need not be CUDA's. CUDA_VISIBLE_DEVICES hides none of them.
  // A lost one keeps its place, so that the others keep their indexes.
  std::vector<GpuInfo> gpus() const;
  // Whether it counts a GPU that this process may not open, as under a scheduler's cgroup.
  bool denies_a_gpu() const;
  std::optional<GpuInfo> gpu_at(const std::string& pci_bus_id) const;
  std::optional<GpuInfo> gpu_called(const std::string& uuid) const;  // Also a MIG instance.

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
