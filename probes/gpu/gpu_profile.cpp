#include "gpu/gpu_profile.h"

#include <re2/re2.h>

#include <nlohmann/json.hpp>

namespace probe {

std::optional<GpuProfile> profile_in(const Request& request) {
  int major = 0;
  int minor = 0;
  int shared_kib = 0;
  int threads = 0;
  int blocks = 0;
  int processors = 0;
  std::int64_t memory_gib = 0;
  int cache_kib = 0;
  if (!RE2::FullMatch(request.argument("capability"), R"((\d{1,2})\.(\d))", &major, &minor) ||
      !RE2::FullMatch(request.argument("limits"), R"((\d{1,4}) (\d+) (\d+))", &shared_kib, &threads, &blocks) ||
      !RE2::FullMatch(request.argument("model"), R"((\d+) (\d{1,4}) (\d{1,6}))", &processors, &memory_gib, &cache_kib))
    return std::nullopt;
  const std::string name = request.argument("gpu");
  // cuDNN needs every key, and ignores those of other releases. Clocks and the bus only order its suggestions.
  const nlohmann::json json{{"deviceName", "described"},
                            {"deviceVer", major * 100 + minor * 10},
                            {"multiProcessorCount", processors},
                            {"oriSMCount", processors},
                            {"smCountOrigin", 0},
                            {"totalGlobalMem", memory_gib << 30U},
                            {"l2CacheSize", cache_kib * 1024},
                            {"maxSharedMemoryPerBlockOptin", shared_kib * 1024},
                            {"maxThreadsPerSM", threads},
                            {"maxCtasPerSM", blocks},
                            {"reservedSharedMemoryPerBlock", major >= 8 ? 1024 : 0},
                            {"oversizedSharedMemoryPerBlock", 0},
                            {"maxSharedMemoryPerBlock", 49152},
                            {"warpSize", 32},
                            {"maxRegistersPerSM", 65536},
                            {"regsPerBlock", 65536},
                            {"maxThreadsPerBlock", 1024},
                            {"maxBlockSize", {1024, 1024, 64}},
                            {"maxGridSize", {2147483647, 65535, 65535}},
                            {"supportCoopLaunch", 1},
                            {"smClockRateKHz", 1500000},
                            {"memClockRateKHz", 1500000},
                            {"memoryBusWidth", 4096},
                            {"pciDeviceId", 0},
                            {"isTccDriver", 0},
                            {"cudaDeviceId", 0},
                            {"driverVer", 13000}};
  return GpuProfile{static_cast<unsigned>(major * 10 + minor),
                    name.empty() ? "GPU of compute capability " + request.argument("capability") : name, json.dump()};
}

Target described_gpu(Backend& backend, const GpuProfile& profile) {
  try {
    Descriptor device = backend.create(CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR);
    backend.set(device, CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION, CUDNN_TYPE_CHAR,
                std::vector(profile.json.c_str(), profile.json.c_str() + profile.json.size() + 1));
    return {.device = backend.finalize(device, "the GPU's description")};
  } catch (const Verdict& refusal) {
    throw skipped("this cuDNN does not take a GPU's description (" + refusal.detail + ")");
  }
}

std::string real_profile(Backend& backend, cudnnHandle_t handle) {
  constexpr std::size_t max_bytes = 8192;
  try {
    Descriptor device = backend.create(CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR);
    backend.set(device, CUDNN_ATTR_DEVICEPROP_HANDLE, CUDNN_TYPE_HANDLE, std::vector{handle});
    const std::vector<char> text =
        backend.get(backend.finalize(device, "the GPU's description"), CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION,
                    CUDNN_TYPE_CHAR, std::vector<char>(max_bytes));
    return {text.begin(), std::ranges::find(text, '\0')};
  } catch (const Verdict&) {
    return "";
  }
}

}  // namespace probe
