#pragma once

#include <optional>
#include <string>

namespace probe {

// What the kernel shows of NVIDIA's cards and driver, whatever libraries there are.
struct DriverHost {
  std::optional<int> gpus;  // Nothing where a GPU need not be on a PCI bus that can be seen.
  std::string module;       // The loaded kernel module's release; empty if there is no sign of one.
  bool container = false;
  bool wsl = false;
};

// Also observes what it finds.
DriverHost observe_driver_host();

}  // namespace probe
