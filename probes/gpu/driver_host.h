#pragma once

#include <optional>
#include <string>

namespace probe {

// What the kernel reports about NVIDIA GPUs and the driver, whichever libraries are installed.
struct DriverHost {
  std::optional<int> gpus;  // Nullopt where a GPU may not be on a visible PCI bus.
  std::string module;       // The loaded kernel module's release; empty if there is no sign of one.
  bool container = false;
  bool wsl = false;
};

// Returns what it finds, and also records it as observations.
DriverHost observe_driver_host();

}  // namespace probe
