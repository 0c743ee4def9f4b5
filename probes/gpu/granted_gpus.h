#pragma once

#include <vector>

#include "gpu/nvml.h"

namespace probe {

struct Grant {
  std::vector<Nvml::GpuInfo> gpus;
  // False if only their count is known. CUDA numbers the fastest GPU first, so with mixed models an ordinal does not
  // identify a GPU.
  bool identified = true;
  std::vector<std::size_t> indexes;  // NVML's index for each of `gpus`, in CUDA's order. Empty if unknown.
};

// Returns the GPUs in `all` that CUDA_VISIBLE_DEVICES makes visible to this process, without initializing CUDA.
Grant granted_gpus(const Nvml& nvml, const std::vector<Nvml::GpuInfo>& all);

}  // namespace probe
