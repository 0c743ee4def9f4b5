#pragma once

#include <optional>
#include <string>

#include "gpu/backend.h"
#include "protocol.h"

namespace probe {

// A GPU as rules/compatibility/profiles.toml describes it.
struct GpuProfile {
  unsigned capability = 0;  // 86 for 8.6.
  std::string name;
  std::string json;  // As cuDNN's deviceless mode takes it.
};

// Reads the arguments `capability`, `gpu`, `limits` and `model`; nullopt if the rules had no profile.
std::optional<GpuProfile> profile_in(const Request& request);

// Throws a `skipped` Verdict if this cuDNN has no deviceless mode, or does not take the profile.
Target described_gpu(Backend& backend, const GpuProfile& profile);

// Returns cuDNN's own description of the GPU behind a handle; empty if this release cannot give one.
std::string real_profile(Backend& backend, cudnnHandle_t handle);

}  // namespace probe
