// NVML for the mock driver's GPUs. Whatever is wrong is wrong with the last one.
// nvml.h is not part of every toolkit, so the types are spelt out.

#include <cstdint>
#include <cstdio>
#include <sstream>

#include "behaviour.h"

namespace {

using Device = std::intptr_t;  // Its index.

struct Process {
  unsigned pid;
  unsigned long long bytes;
};

bool is(Device device, std::string_view behaviour) {
  return device == gpu_count() - 1 && behaves(behaviour);
}

}  // namespace

extern "C" {

int nvmlInit_v2() {
  return breaks(__func__) ? 9 : 0;
}

int nvmlSystemGetDriverVersion(char* version, unsigned size) {
  std::snprintf(version, size, "%s", setting("MOCK_DRIVER", "550.54.14").c_str());
  return 0;
}

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = behaves("not-started") ? 0 : static_cast<unsigned>(gpu_count());
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, Device* device) {
  *device = index;
  if (is(*device, "off-the-bus") || (index == 0 && behaves("first-off-the-bus"))) return 999;
  return is(*device, "lost") ? 15 : is(*device, "denied") ? 4 : 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* id, Device* device) {
  *device = std::atoi(id + 5) - 1;
  return 0;
}

int nvmlDeviceGetName(Device device, char* name, unsigned size) {
  std::snprintf(name, size, is(device, "two-models") ? "Another" : "Mock");
  return 0;
}

int nvmlDeviceGetUUID(Device device, char* uuid, unsigned size) {
  std::snprintf(uuid, size, "GPU-a%d000000-0000-0000-0000-000000000000", static_cast<int>(device));
  return 0;
}

int nvmlDeviceGetCudaComputeCapability(Device, int* major, int* minor) {
  *major = 7;
  *minor = 5;
  return 0;
}

int nvmlDeviceGetMemoryInfo(Device device, unsigned long long* total_free_used) {
  total_free_used[0] = 16384ULL << 20U;
  total_free_used[1] = (is(device, "full") ? 100ULL : 16000ULL) << 20U;
  total_free_used[2] = total_free_used[0] - total_free_used[1];
  return breaks(__func__) ? 999 : 0;
}

int nvmlDeviceGetComputeMode(Device device, int* mode) {
  *mode = is(device, "exclusive") ? 3 : is(device, "prohibited") ? 2 : 0;
  return 0;
}

int nvmlDeviceGetMigMode(Device device, unsigned* current, unsigned* pending) {
  *current = *pending = is(device, "mig");
  return 0;
}

int nvmlDeviceGetTotalEccErrors(Device device, int type, int counter, unsigned long long* count) {
  *count = is(device, "ecc") && type == 1 && counter == 0 ? 2 : 0;
  return 0;
}

int nvmlDeviceGetRemappedRows(Device device, unsigned*, unsigned*, unsigned* pending, unsigned* failure) {
  *pending = is(device, "ecc");
  *failure = is(device, "worn-out");
  return 0;
}

// MOCK_HOLDERS="PID MEBIBYTES PID MEBIBYTES ...".
int nvmlDeviceGetComputeRunningProcesses(Device device, unsigned* count, Process* processes) {
  std::istringstream holders(device == gpu_count() - 1 ? setting("MOCK_HOLDERS") : "");
  *count = 0;
  for (Process each{}; holders >> each.pid >> each.bytes;) processes[(*count)++] = {each.pid, each.bytes << 20U};
  return 0;
}
}
