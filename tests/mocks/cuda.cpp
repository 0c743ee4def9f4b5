// A driver with MOCK_GPUS GPUs, whose memory is the host's.

#include <cuda.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <ctime>
#include <fstream>
#include <map>
#include <numeric>
#include <sstream>
#include <vector>

#include "behaviour.h"
#include "ledger.h"

namespace {

constexpr std::size_t usable_bytes = 15500ULL << 20U;
CUdevice current = 0;
pid_t initialized_in = 0;
std::size_t allocated = 0;
std::string kernel;
CUresult kernel_error = CUDA_SUCCESS;
unsigned kernel_seconds = 0;

// The kernels of scripts/gpu-check, each of which takes one number.
void run_faulty_kernel(std::uint64_t argument) {
  if (kernel == "store_at" && argument < 4096) kernel_error = CUDA_ERROR_ILLEGAL_ADDRESS;
  if (kernel == "check_index" && argument >= 8) kernel_error = CUDA_ERROR_ASSERT;
  if (kernel == "spin_for") kernel_seconds = static_cast<unsigned>(argument / 1'000'000'000);
}

std::vector<CUdevice> visible_gpus() {
  std::istringstream list(setting("CUDA_VISIBLE_DEVICES", "0,1,2,3,4,5,6,7"));
  std::vector<CUdevice> gpus;
  for (int gpu = 0; list >> gpu && gpu >= 0 && gpu < gpu_count(); list.ignore()) gpus.push_back(gpu);
  return gpus;
}

}  // namespace

CUresult cuDriverGetVersion(int* version) {
  *version = std::stoi(setting("MOCK_CUDA", "12040"));
  return behaves("stub") ? CUDA_ERROR_STUB_LIBRARY : CUDA_SUCCESS;
}

CUresult cuInit(unsigned) {
  while (behaves("hang")) pause();
  if (initialized_in != 0 && initialized_in != getpid()) return CUDA_ERROR_NOT_INITIALIZED;
  initialized_in = getpid();
  return behaves("no-device") || behaves("not-started") || visible_gpus().empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  static const std::map<CUresult, const char*> names{{CUDA_ERROR_NO_DEVICE, "CUDA_ERROR_NO_DEVICE"},
                                                     {CUDA_ERROR_OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY"},
                                                     {CUDA_ERROR_INVALID_DEVICE, "CUDA_ERROR_INVALID_DEVICE"},
                                                     {CUDA_ERROR_INVALID_VALUE, "CUDA_ERROR_INVALID_VALUE"},
                                                     {CUDA_ERROR_NOT_INITIALIZED, "CUDA_ERROR_NOT_INITIALIZED"},
                                                     {CUDA_ERROR_INVALID_PTX, "CUDA_ERROR_INVALID_PTX"},
                                                     {CUDA_ERROR_ILLEGAL_ADDRESS, "CUDA_ERROR_ILLEGAL_ADDRESS"},
                                                     {CUDA_ERROR_ASSERT, "CUDA_ERROR_ASSERT"}};
  if (!names.contains(error)) return CUDA_ERROR_INVALID_VALUE;
  *name = names.at(error);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = static_cast<int>(visible_gpus().size());
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  if (ordinal >= std::ssize(visible_gpus())) return CUDA_ERROR_INVALID_DEVICE;
  *device = visible_gpus().at(static_cast<std::size_t>(ordinal));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice) {
  std::snprintf(name, static_cast<std::size_t>(size), "Mock");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char* id, int size, CUdevice device) {
  std::snprintf(id, static_cast<std::size_t>(size), "0000:%02d:00.0", device + 1);
  return CUDA_SUCCESS;
}

// A MIG instance's UUID is 00010203-0405-0607-0809-0a0b0c0d0eff.
CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice) {
  std::iota(std::begin(uuid->bytes), std::end(uuid->bytes), char{0});
  uuid->bytes[15] = behaves("mig-unknown") ? '\0' : '\xff';
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  const int capability = std::stoi(setting("MOCK_CAPABILITY", "75"));
  const bool is_last = device == gpu_count() - 1;
  *value = 0;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) *value = capability / 10;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) *value = capability % 10;
  if (attribute == CU_DEVICE_ATTRIBUTE_INTEGRATED) *value = behaves("integrated");
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_MODE && is_last && behaves("exclusive"))
    *value = CU_COMPUTEMODE_EXCLUSIVE_PROCESS;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_MODE && is_last && behaves("prohibited"))
    *value = CU_COMPUTEMODE_PROHIBITED;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice device) {
  current = device;
  // Such a GPU must not be touched.
  for (const char* taken : {"full", "exclusive", "mig-full", "mig-unknown"}) {
    if (device == gpu_count() - 1 && behaves(taken)) std::abort();
  }
  return breaks(__func__) ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice, unsigned) {
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext) {
  return CUDA_SUCCESS;
}
CUresult cuCtxSynchronize() {
  // By default the real driver spins while it waits.
  const std::time_t end = std::time(nullptr) + kernel_seconds;
  while (std::time(nullptr) < end) {
    if (!behaves("spinning")) sleep(kernel_seconds);
  }
  return breaks(__func__) ? CUDA_ERROR_LAUNCH_FAILED : kernel_error;
}

CUresult cuMemAlloc(CUdeviceptr* memory, std::size_t size) {
  if (breaks("cuMemAlloc") || recorded_total() + size > usable_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
  record_memory(allocated += size);
  *memory = reinterpret_cast<CUdeviceptr>(std::malloc(size));
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, std::size_t size) {
  std::memcpy(reinterpret_cast<void*>(to), from, size);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, std::size_t size) {
  std::memcpy(to, reinterpret_cast<const void*>(from), size);
  return CUDA_SUCCESS;
}

CUresult cuMemsetD8(CUdeviceptr memory, unsigned char value, std::size_t size) {
  std::memset(reinterpret_cast<void*>(memory), value, size);
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = usable_bytes - recorded_total();
  *total = 16384ULL << 20U;
  return CUDA_SUCCESS;
}

// The PTX is written to the file MOCK_PTX, for a real assembler to check.
CUresult cuModuleLoadData(CUmodule*, const void* image) {
  std::ofstream(setting("MOCK_PTX")) << static_cast<const char*>(image);
  const char* target = std::strstr(static_cast<const char*>(image), ".target sm_");
  if (target != nullptr && std::stoi(std::strchr(target, '_') + 1) > std::stoi(setting("MOCK_CAPABILITY", "75")))
    return CUDA_ERROR_INVALID_PTX;
  return breaks(__func__) ? CUDA_ERROR_JIT_COMPILER_NOT_FOUND : CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction*, CUmodule, const char* name) {
  kernel = name;
  return CUDA_SUCCESS;
}

// Does what the kernel is meant to do.
CUresult cuLaunchKernel(CUfunction, unsigned, unsigned, unsigned, unsigned threads, unsigned, unsigned, unsigned,
                        CUstream, void** parameters, void**) {
  if (threads > 1024) return CUDA_ERROR_INVALID_VALUE;
  if (kernel != "scale") {
    run_faulty_kernel(*static_cast<std::uint64_t*>(parameters[0]));
    return CUDA_SUCCESS;
  }
  float* values = *static_cast<float**>(parameters[0]);
  for (unsigned i = 0; i < threads; ++i) values[i] = values[i] * 3 + static_cast<float>(i);
  if (current == gpu_count() - 1 && behaves("wrong-kernel")) values[17] += 1;
  return breaks(__func__) ? CUDA_ERROR_LAUNCH_FAILED : CUDA_SUCCESS;
}
