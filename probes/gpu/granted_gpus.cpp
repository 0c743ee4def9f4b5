#include "gpu/granted_gpus.h"

#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <set>
#include <sstream>

namespace probe {
namespace {

using GpuList = std::vector<Nvml::GpuInfo>;

bool is_numbered_by_bus(const GpuList& all) {
  const char* order = std::getenv("CUDA_DEVICE_ORDER");
  if (order != nullptr && std::string_view(order) == "PCI_BUS_ID") return true;
  std::set<std::string> models;
  for (const Nvml::GpuInfo& gpu : all) {
    if (!gpu.lost) models.insert(gpu.name);
  }
  return models.size() <= 1;
}

// Any UUID prefix is accepted, if it matches only one GPU.
std::optional<std::size_t> by_uuid(const std::string& start, const GpuList& all) {
  const auto fits = [&](const Nvml::GpuInfo& gpu) { return gpu.uuid.starts_with(start); };
  if (std::count_if(all.begin(), all.end(), fits) != 1) return std::nullopt;
  return std::find_if(all.begin(), all.end(), fits) - all.begin();
}

}  // namespace

Grant granted_gpus(const Nvml& nvml, const GpuList& all) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible == nullptr) {
    std::vector<std::size_t> indexes(is_numbered_by_bus(all) ? all.size() : 0);
    std::iota(indexes.begin(), indexes.end(), 0);
    return {all, true, indexes};
  }
  Grant grant;
  std::istringstream list(visible);
  for (std::string entry; std::getline(list, entry, ',');) {
    if (entry.starts_with("MIG-")) {
      const std::optional<Nvml::GpuInfo> instance = nvml.gpu_called(entry);
      // NVML does not recognize every format that CUDA accepts.
      if (!instance && std::any_of(all.begin(), all.end(), [](const Nvml::GpuInfo& each) { return each.mig; }))
        return {{Nvml::GpuInfo()}, false};
      if (!instance) break;
      const auto is_it = [&](const Nvml::GpuInfo& other) { return other.uuid == instance->uuid; };
      if (std::none_of(grant.gpus.begin(), grant.gpus.end(), is_it)) grant.gpus.push_back(*instance);
      continue;
    }
    std::optional<std::size_t> index;
    if (std::size_t number = 0; RE2::PartialMatch(entry, R"(^\s*\+?(\d+))", &number) && number < all.size()) {
      index = number;
      grant.identified = grant.identified && is_numbered_by_bus(all);
    } else if (entry.starts_with("GPU-")) {
      index = by_uuid(entry, all);
    }
    if (!index) break;  // Like CUDA, stop at the first entry that matches no GPU.
    if (std::count(grant.indexes.begin(), grant.indexes.end(), *index) > 0) continue;
    grant.indexes.push_back(*index);
    grant.gpus.push_back(all[*index]);
  }
  if (!grant.identified || grant.indexes.size() != grant.gpus.size()) grant.indexes.clear();
  grant.identified = grant.identified || grant.gpus.size() == all.size();
  return grant;
}

}  // namespace probe
