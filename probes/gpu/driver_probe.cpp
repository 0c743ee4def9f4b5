#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "framework_build.h"
#include "gpu/cuda_driver.h"
#include "gpu/driver_host.h"
#include "gpu/remedy.h"
#include "library_probes.h"
#include "paths.h"

namespace probe {
namespace {

Verdict driver_state(const std::string& name, Verdict verdict) {
  observe("driver.state", name);
  return verdict;
}

std::string describe_first_gpu(const Library& cuda) {
  CUdevice device = 0;
  std::array<char, 256> name{};
  int major = 0;
  int minor = 0;
  if (PROBE_CALL(cuda, cuDeviceGet, &device, 0) != CUDA_SUCCESS ||
      PROBE_CALL(cuda, cuDeviceGetName, name.data(), static_cast<int>(name.size()), device) != CUDA_SUCCESS ||
      PROBE_CALL(cuda, cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) !=
          CUDA_SUCCESS ||
      PROBE_CALL(cuda, cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device) !=
          CUDA_SUCCESS) {
    return "";
  }
  observe("driver.gpu", name.data());
  observe("driver.capability", std::to_string(major) + "." + std::to_string(minor));
  return std::string(" (") + name.data() + ")";
}

Verdict absent(const Loader& loader, const DriverHost& host) {
  observe_adding("driver", loader, "libcuda.so.1");
  std::string detail = "libcuda.so.1 is not on the library search path";
  if (host.container && !host.module.empty())
    detail += ": the host's driver " + host.module + " was not passed into this container";
  return driver_state("absent", failed(detail));
}

void observe_leaving(const Loader& loader) {
  const std::vector<Copy> copies = loader.copies("libcuda.so.1");
  if (!copies.empty() && copies[0].route == Route::library_path) observe_dropping("driver", {copies[0]});
}

// The driver's file names contain its version.
std::string release_of(const Library& cuda) {
  std::error_code ignored;
  std::string release;
  RE2::PartialMatch(std::filesystem::canonical(cuda.path(), ignored).string(), R"(\.so\.(\d{3}\.[\d.]+)$)", &release);
  return release;
}

// From CUDA 11 on, a driver runs every release of its major version.
bool is_too_old(int driver_version, const std::string& runtime) {
  int major = 0;
  int minor = 0;
  if (!RE2::PartialMatch(runtime, R"(^(\d{1,2})\b)", &major)) return false;
  if (major < 11) RE2::PartialMatch(runtime, R"(^\d+\.(\d)\b)", &minor);
  return driver_version > 0 && driver_version < major * 1000 + minor * 10;
}

std::string runtime_of(const Request& request, const Loader& loader) {
  std::string runtime = built_for_cuda(request, loader.installation());
  if (runtime.empty()) RE2::FullMatch(loader.needed("libcudart.so."), R"(libcudart\.so\.([\d.]+))", &runtime);
  return runtime;
}

// libcuda also reports "no device" when the kernel module is not loaded, or could not initialize the GPU. Only a GPU
// that NVML can reach, or is denied access to, shows that the driver works.
Verdict no_device(const std::string& it, const Nvml& nvml, const DriverHost& host) {
  observe("driver.devices", "0");
  const std::vector<Nvml::GpuInfo> gpus = nvml.gpus();
  if (std::any_of(gpus.begin(), gpus.end(), [](const Nvml::GpuInfo& gpu) { return !gpu.lost; }) || nvml.denies_a_gpu())
    return driver_state("no-device", failed(it + " sees no GPU"));
  if (host.gpus == 0 && gpus.empty())
    return driver_state("no-card", failed(it + " sees no GPU, and the PCI bus has no NVIDIA GPU"));
  if (nvml) return driver_state("not-listed", failed(it + " sees no GPU, and NVML cannot reach one either"));
  return driver_state("no-answer", failed(it + " sees no GPU, and NVML cannot reach its kernel module"));
}

}  // namespace

Verdict driver(const Request& request) {
  const Loader loader(request);
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) observe("driver.visible", visible);
  const DriverHost host = observe_driver_host();
  const Library cuda = loader.open("libcuda.so.1");
  if (!cuda && loader.reachable("libcuda.so.1").empty()) return absent(loader, host);
  if (!cuda) return driver_state("broken", failed(cuda.error()));
  observe("driver.library", cuda.path());

  int version = 0;
  if (PROBE_CALL(cuda, cuDriverGetVersion, &version) == CUDA_ERROR_STUB_LIBRARY) {
    observe_leaving(loader);
    return driver_state("stub", failed(cuda.path() + " is the toolkit's stub, not a driver"));
  }
  const std::string ceiling = std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
  if (version > 0) observe("driver.cuda", ceiling);
  const Nvml nvml(loader.open("libnvidia-ml.so.1"));
  const std::string release = nvml.driver_version();
  if (!release.empty()) observe("driver.version", release);
  const std::string it = (release.empty() ? "a driver" : release) + " for CUDA up to " + ceiling;
  if (const std::string runtime = runtime_of(request, loader); is_too_old(version, runtime)) {
    observe("driver.runtime", runtime);
    if (is_shadowing(loader.copies("libcuda.so.1"))) observe_leaving(loader);
    return driver_state("too-old", failed(it + " cannot run a build for CUDA " + runtime));
  }

  int count = 0;
  CUresult result = PROBE_CALL(cuda, cuInit, 0U);
  if (result == CUDA_SUCCESS) result = PROBE_CALL(cuda, cuDeviceGetCount, &count);
  // Without a GPU, the driver is not the cause, whichever error it returns.
  const bool no_gpu = result != CUDA_SUCCESS && release.empty() && host.gpus == 0;
  if (no_gpu || result == CUDA_ERROR_NO_DEVICE || (result == CUDA_SUCCESS && count == 0))
    return no_device(it, nvml, host);
  if (result != CUDA_SUCCESS) {
    const std::string error = cuda_error_text(cuda, result);
    observe("driver.error", error);
    const bool mismatch =
        result == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH || result == CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE;
    if (!mismatch) return driver_state("broken", failed(it + " fails to initialize: " + error));
    if (is_shadowing(loader.copies("libcuda.so.1"))) observe_leaving(loader);
    const std::string own = release_of(cuda);
    const bool named = !own.empty() && !host.module.empty();
    return driver_state("mismatch",
                        failed(it + " fails to initialize: " + error +
                               (named ? "; the library is " + own + " and the kernel module is " + host.module : "")));
  }
  observe("driver.devices", std::to_string(count));
  return driver_state(
      "ready", passed(it + ", " + std::to_string(count) + (count == 1 ? " GPU" : " GPUs") + describe_first_gpu(cuda)));
}

}  // namespace probe
