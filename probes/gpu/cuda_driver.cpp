#include "gpu/cuda_driver.h"

#include <algorithm>
#include <array>

#include "host_memory.h"
#include "paths.h"

namespace probe {
namespace {

// A context and a cuDNN handle take several hundred MiB, and the job on the GPU may be about to need that memory.
constexpr std::uint64_t least_free_bytes = 3ULL << 29U;

// An integrated GPU's memory is the host's, which must also hold the libraries, and running out of it kills processes.
constexpr std::uint64_t least_free_host_bytes = 2 * least_free_bytes;

void check_query(const Library& cuda, CUresult result) {
  if (result != CUDA_SUCCESS) throw failed("querying a GPU returned " + cuda_error_text(cuda, result));
}

int attribute_of(const Library& cuda, CUdevice device, CUdevice_attribute attribute) {
  int value = 0;
  check_query(cuda, PROBE_CALL(cuda, cuDeviceGetAttribute, &value, attribute, device));
  return value;
}

// Returns NVML's name for the MIG instance that CUDA gave this process; empty if the driver predates CUDA 11.4.
std::string mig_uuid(const Library& cuda, CUdevice device) {
  CUuuid uuid{};
  if (cuda.find("cuDeviceGetUuid_v2") == nullptr || PROBE_CALL(cuda, cuDeviceGetUuid_v2, &uuid, device) != CUDA_SUCCESS)
    return "";
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text = "MIG";
  for (std::size_t i = 0; i < sizeof uuid.bytes; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    const auto byte = static_cast<unsigned char>(uuid.bytes[i]);
    text += {digits[byte / 16], digits[byte % 16]};
  }
  return text;
}

std::string why_too_full(std::uint64_t free, std::uint64_t least) {
  return free < least ? "has only " + std::to_string(free >> 20U) + " MiB free" : "";
}

std::string why_unusable(const Library& cuda, CUdevice device, const Nvml& nvml) {
  if (attribute_of(cuda, device, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) != CU_COMPUTEMODE_DEFAULT)
    return "is in exclusive or prohibited mode";
  // NVML reports no memory on a DGX Spark, and older Jetsons have no NVML.
  if (attribute_of(cuda, device, CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0)
    return why_too_full(available_host_memory(), least_free_host_bytes);
  std::array<char, 32> bus{};
  check_query(cuda, PROBE_CALL(cuda, cuDeviceGetPCIBusId, bus.data(), static_cast<int>(bus.size()), device));
  auto gpu = nvml.gpu_at(bus.data());
  // A whole GPU's free memory does not show how much one MIG instance has.
  if (!gpu || !gpu->memory || gpu->mig) gpu = nvml.gpu_called(mig_uuid(cuda, device));
  if (!gpu || !gpu->memory || gpu->mig) return "may be in use, and NVML cannot report its free memory";
  return why_too_full(gpu->memory->free, least_free_bytes);
}

int capability_of(const Library& cuda, CUdevice device) {
  return attribute_of(cuda, device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
         attribute_of(cuda, device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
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
    CUdevice device = 0;
    check_query(cuda, PROBE_CALL(cuda, cuDeviceGet, &device, ordinal));
    const std::string reason = why_unusable(cuda, device, nvml);
    if (reason.empty()) {
      gpus.lowest_capability = std::min(gpus.lowest_capability, capability_of(cuda, device));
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
  // There, cuMemGetInfo counts the page cache as used, and knows nothing of cgroups.
  if (attribute_of(cuda_, device_, CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0) return available_host_memory();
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
