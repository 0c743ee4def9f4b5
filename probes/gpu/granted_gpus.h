#pragma once

#include <vector>

#include "gpu/nvml.h"

namespace probe {

struct Grant {
  std::vector<Nvml::GpuInfo> gpus;
  // False if only their count is known. CUDA numbers the fastest card first, so among cards of several models
  // a number does not tell which one is meant.
  bool identified = true;
  std::vector<std::size_t> indexes;  // Of `cards` among all, in CUDA's order. Empty if that is not known.
};

// The cards among `all` that CUDA_VISIBLE_DEVICES leaves to this process, worked out without starting CUDA.
Grant granted_gpus(const Nvml& nvml, const std::vector<Nvml::GpuInfo>& all);

}  // namespace probe
