// NVML for the mock driver's GPUs. Whatever is wrong is wrong with the last one.
// The probe declares NVML's types and constants itself, so the real header here is what checks them.

#define NVML_NO_UNVERSIONED_FUNC_DEFS  // The probe uses the first version of the process list.
#include <nvml.h>

#include <array>
#include <cstdio>
#include <sstream>

#include "behaviour.h"
#include "ledger.h"

struct nvmlDevice_st {};  // NOLINT(readability-identifier-naming): the header's name.

namespace {

std::array<nvmlDevice_st, 64> gpus;
nvmlDevice_st mig_instance;

bool is_last(nvmlDevice_t device) {
  return device == &gpus.at(static_cast<std::size_t>(gpu_count() - 1));
}

bool is(nvmlDevice_t device, std::string_view behaviour) {
  return is_last(device) && behaves(behaviour);
}

}  // namespace

nvmlReturn_t nvmlInit_v2() {
  return breaks(__func__) ? NVML_ERROR_DRIVER_NOT_LOADED : NVML_SUCCESS;
}

nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned size) {
  std::snprintf(version, size, "%s", setting("MOCK_DRIVER", "550.54.14").c_str());
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) {
  *count = behaves("not-started") ? 0 : static_cast<unsigned>(gpu_count());
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t* device) {
  *device = &gpus.at(index);
  if (is(*device, "off-the-bus") || (index == 0 && behaves("first-off-the-bus"))) return NVML_ERROR_UNKNOWN;
  if (is(*device, "lost")) return NVML_ERROR_GPU_IS_LOST;
  return is(*device, "denied") ? NVML_ERROR_NO_PERMISSION : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char* id, nvmlDevice_t* device) {
  *device = &gpus.at(std::stoul(id + 5) - 1);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  *device = &mig_instance;
  const bool found =
      setting("MOCK").starts_with("mig") && std::string_view(uuid) == "MIG-00010203-0405-0607-0809-0a0b0c0d0eff";
  return found ? NVML_SUCCESS : NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char* name, unsigned size) {
  std::snprintf(name, size, is(device, "two-models") ? "Another" : "Mock");
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char* uuid, unsigned size) {
  if (device == &mig_instance) {
    std::snprintf(uuid, size, "MIG-00010203-0405-0607-0809-0a0b0c0d0eff");
  } else {
    std::snprintf(uuid, size, "GPU-a%td000000-0000-0000-0000-000000000000", device - gpus.data());
  }
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCudaComputeCapability(nvmlDevice_t, int* major, int* minor) {
  const int capability = std::stoi(setting("MOCK_CAPABILITY", "75"));
  *major = capability / 10;
  *minor = capability % 10;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t* memory) {
  if (behaves("integrated")) return NVML_ERROR_NOT_SUPPORTED;
  if (is(device, "mig-in-container")) return NVML_ERROR_NO_PERMISSION;
  const bool full = device == &mig_instance ? behaves("mig-full") : is(device, "full");
  memory->total = 16384ULL << 20U;
  memory->free = full ? 100ULL << 20U : (16000ULL << 20U) - recorded_total();
  memory->used = memory->total - memory->free;
  return breaks(__func__) ? NVML_ERROR_UNKNOWN : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeMode(nvmlDevice_t device, nvmlComputeMode_t* mode) {
  *mode = is(device, "exclusive")    ? NVML_COMPUTEMODE_EXCLUSIVE_PROCESS
          : is(device, "prohibited") ? NVML_COMPUTEMODE_PROHIBITED
                                     : NVML_COMPUTEMODE_DEFAULT;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned* current, unsigned* pending) {
  if (device == &mig_instance) return NVML_ERROR_INVALID_ARGUMENT;
  *current = *pending =
      is_last(device) && setting("MOCK").starts_with("mig") ? NVML_DEVICE_MIG_ENABLE : NVML_DEVICE_MIG_DISABLE;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t device, nvmlMemoryErrorType_t type, nvmlEccCounterType_t counter,
                                         unsigned long long* count) {
  *count = is(device, "ecc") && type == NVML_MEMORY_ERROR_TYPE_UNCORRECTED && counter == NVML_VOLATILE_ECC ? 2 : 0;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetRemappedRows(nvmlDevice_t device, unsigned*, unsigned*, unsigned* pending,
                                       unsigned* failure) {
  *pending = is(device, "ecc");
  *failure = is(device, "worn-out");
  return NVML_SUCCESS;
}

// MOCK_HOLDERS="PID MEBIBYTES PID MEBIBYTES ...".
nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t device, unsigned* count,
                                                  nvmlProcessInfo_v1_t* processes) {
  std::istringstream holders(is_last(device) ? setting("MOCK_HOLDERS") : "");
  *count = 0;
  for (nvmlProcessInfo_v1_t each{}; holders >> each.pid >> each.usedGpuMemory;)
    processes[(*count)++] = {each.pid, each.usedGpuMemory << 20U};
  for (const auto& [pid, bytes] : recorded_memory()) processes[(*count)++] = {pid, bytes};
  return NVML_SUCCESS;
}
