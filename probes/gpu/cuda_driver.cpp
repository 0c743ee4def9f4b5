#include "gpu/cuda_driver.h"

#include <array>

#include "paths.h"

namespace probe {
namespace {

// A context and a cuDNN handle take several hundred MiB, and the job on the GPU may be about to need that memory.
constexpr std::uint64_t least_free_bytes = 3ULL << 29U;

std::string why_unusable(const Library& cuda, int ordinal, const Nvml& nvml) {
  CUdevice device = 0;
  std::array<char, 32> bus{};
  CUresult result = PROBE_CALL(cuda, cuDeviceGet, &device, ordinal);
  if (result == CUDA_SUCCESS)
    result = PROBE_CALL(cuda, cuDeviceGetPCIBusId, bus.data(), static_cast<int>(bus.size()), device);
  if (result != CUDA_SUCCESS)
    throw failed("querying GPU " + std::to_string(ordinal) + " returned " + cuda_error_text(cuda, result));
  const auto gpu = nvml.gpu_at(bus.data());
  // A whole GPU's free memory does not show how much one MIG instance has.
  if (!gpu || !gpu->memory || gpu->mig) return "may be in use, and NVML cannot report its free memory";
  if (gpu->mode.value_or(Nvml::Mode::shared) != Nvml::Mode::shared) return "is in exclusive or prohibited mode";
  const std::uint64_t free = gpu->memory->free;
  return free < least_free_bytes ? "has only " + std::to_string(free >> 20U) + " MiB free" : "";
}

}  // namespace

std::string cuda_error_text(const Library& cuda, CUresult result) {
  const char* name = nullptr;
  // In the stub library, cuGetErrorName fails like every other function.
  const bool named = cuda.find("cuGetErrorName") != nullptr &&
                     PROBE_CALL(cuda, cuGetErrorName, result, &name) == CUDA_SUCCESS && name != nullptr;
  return named ? std::string(name) + " (" + std::to_string(result) + ")" : "error " + std::to_string(result);
}

UsableGpus usable_gpus(const Loader& loader) {
  const Library cuda = loader.open("libcuda.so.1");
  int count = 0;
  if (!cuda || PROBE_CALL(cuda, cuInit, 0U) != CUDA_SUCCESS ||
      PROBE_CALL(cuda, cuDeviceGetCount, &count) != CUDA_SUCCESS || count == 0) {
    throw skipped("no GPU can be used here");
  }
  const Nvml nvml(loader.open("libnvidia-ml.so.1"));
  UsableGpus gpus;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    const std::string reason = why_unusable(cuda, ordinal, nvml);
    if (reason.empty()) {
      gpus.ordinals.push_back(ordinal);
    } else {
      gpus.left_alone.push_back("GPU " + std::to_string(ordinal) + " " + reason);
    }
  }
  if (gpus.ordinals.empty()) throw skipped("no GPU was tested: " + join(gpus.left_alone, "; "));
  return gpus;
}

Gpu::Gpu(const Loader& loader, int ordinal) : cuda_(loader.open("libcuda.so.1")) {
  PROBE_CUDA(*this, cuDeviceGet, &device_, ordinal);
  std::array<char, 256> name{};
  PROBE_CUDA(*this, cuDeviceGetName, name.data(), static_cast<int>(name.size()), device_);
  name_ = name.data();
  // The CUDA runtime inside cuDNN and cuBLAS uses the current primary context.
  CUcontext context = nullptr;
  PROBE_CUDA(*this, cuDevicePrimaryCtxRetain, &context, device_);
  PROBE_CUDA(*this, cuCtxSetCurrent, context);
}

Gpu::~Gpu() {
  // Drivers before CUDA 11 have only the unversioned function, and all later ones keep it.
  using ReleaseContext = CUresult(CUdevice);
  if (auto* release = reinterpret_cast<ReleaseContext*>(cuda_.find("cuDevicePrimaryCtxRelease"))) release(device_);
}

void Gpu::check(CUresult result, const std::string& call) const {
  if (result != CUDA_SUCCESS) throw failed(call + " returned " + cuda_error_text(cuda_, result));
}

std::size_t Gpu::free_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  PROBE_CUDA(*this, cuMemGetInfo, &free, &total);
  return free;
}

void Gpu::finish() const {
  PROBE_CUDA(*this, cuCtxSynchronize);
}

void* Gpu::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  CUdeviceptr memory = 0;
  PROBE_CUDA(*this, cuMemAlloc, &memory, bytes);
  PROBE_CUDA(*this, cuMemsetD8, memory, static_cast<unsigned char>(0), bytes);
  return reinterpret_cast<void*>(memory);  // NOLINT(performance-no-int-to-ptr): cuDNN takes addresses as pointers.
}

}  // namespace probe
