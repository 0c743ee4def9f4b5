#include "gpu/nvml.h"

#include <algorithm>
#include <array>

namespace probe {
namespace {

// nvml.h is not part of every toolkit, so the little that is needed is declared here.
constexpr int success = 0;
constexpr int no_permission = 4;
constexpr int driver_not_loaded = 9;
constexpr int function_not_found = 13;
constexpr int gpu_is_lost = 15;
constexpr int version_mismatch = 18;
constexpr int unknown_error = 999;
constexpr int default_mode = 0;
constexpr int prohibited_mode = 2;
constexpr int uncorrected_errors = 1;
constexpr int volatile_counter = 0;
constexpr std::uint64_t not_available = ~0ULL;

// The first version of the process list, whose entry has one size in every driver.
struct Process {
  unsigned pid;
  std::uint64_t bytes;
};

}  // namespace

// Older drivers lack the newer functions, which is not an error.
template <typename... Arguments>
int Nvml::ask(const char* function, Arguments... arguments) const {
  if (library_.find(function) == nullptr) return function_not_found;
  return library_.call<int(Arguments...)>(function, arguments...);
}

template <typename... Device>
std::string Nvml::text_of(const char* function, Device... device) const {
  std::array<char, 97> text{};
  return ask(function, device..., text.data(), static_cast<unsigned>(text.size() - 1)) == success ? text.data() : "";
}

Nvml::Nvml(Library library) : library_(std::move(library)), status_(ask("nvmlInit_v2")) {}

std::string Nvml::why_not() const {
  if (!library_) return "libnvidia-ml.so.1 does not load";
  if (status_ == driver_not_loaded) return "NVML finds no driver loaded";
  if (status_ == version_mismatch) return "NVML is from a different release than the kernel module";
  return "NVML fails to initialize: error " + std::to_string(status_);
}

std::string Nvml::driver_version() const {
  return *this ? text_of("nvmlSystemGetDriverVersion") : "";
}

std::vector<Nvml::GpuInfo> Nvml::gpus() const {
  unsigned count = 0;
  if (!*this || ask("nvmlDeviceGetCount_v2", &count) != success) return {};
  std::vector<GpuInfo> all;
  for (unsigned index = 0; index < count; ++index) {
    void* device = nullptr;
    const int status = ask("nvmlDeviceGetHandleByIndex_v2", index, &device);
    // A GPU that the job's cgroup denies is counted but cannot be opened. CUDA assigns it no ordinal.
    if (status == success) all.push_back(describe(device));
    // One that fell off the bus returns 999 more often than 15, and one that lost power returns yet another error.
    if (status != success && status != no_permission) all.push_back({.lost = true});
  }
  return all;
}

bool Nvml::denies_a_gpu() const {
  unsigned count = 0;
  return *this && ask("nvmlDeviceGetCount_v2", &count) == success && count > gpus().size();
}

std::optional<Nvml::GpuInfo> Nvml::gpu_at(const std::string& pci_bus_id) const {
  void* device = nullptr;
  if (!*this || ask("nvmlDeviceGetHandleByPciBusId_v2", pci_bus_id.c_str(), &device) != success) return std::nullopt;
  return describe(device);
}

std::optional<Nvml::GpuInfo> Nvml::gpu_called(const std::string& uuid) const {
  void* device = nullptr;
  if (!*this || ask("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device) != success) return std::nullopt;
  return describe(device);
}

Nvml::GpuInfo Nvml::describe(void* device) const {
  GpuInfo gpu{text_of("nvmlDeviceGetName", device), text_of("nvmlDeviceGetUUID", device)};
  int major = 0;
  int minor = 0;
  if (ask("nvmlDeviceGetCudaComputeCapability", device, &major, &minor) == success)
    gpu.capability = std::to_string(major) + "." + std::to_string(minor);
  Memory memory{};
  const int status = ask("nvmlDeviceGetMemoryInfo", device, &memory);
  if (status == success) gpu.memory = memory;
  gpu.lost = status == gpu_is_lost || status == unknown_error;
  if (int mode = 0; ask("nvmlDeviceGetComputeMode", device, &mode) == success)
    gpu.mode = mode == default_mode ? Mode::shared : mode == prohibited_mode ? Mode::prohibited : Mode::exclusive;
  unsigned current = 0;
  unsigned pending = 0;
  gpu.mig = ask("nvmlDeviceGetMigMode", device, &current, &pending) == success && current != 0;
  read_health(device, gpu);
  read_holders(device, gpu);
  return gpu;
}

void Nvml::read_health(void* device, GpuInfo& gpu) const {
  std::uint64_t errors = 0;
  if (ask("nvmlDeviceGetTotalEccErrors", device, uncorrected_errors, volatile_counter, &errors) == success)
    gpu.ecc_errors = errors;
  unsigned corrected = 0;
  unsigned uncorrected = 0;
  unsigned pending = 0;
  unsigned failure = 0;
  if (ask("nvmlDeviceGetRemappedRows", device, &corrected, &uncorrected, &pending, &failure) != success) return;
  gpu.remap_pending = pending != 0;
  gpu.remap_failed = failure != 0;
}

void Nvml::read_holders(void* device, GpuInfo& gpu) const {
  for (const char* list : {"nvmlDeviceGetComputeRunningProcesses", "nvmlDeviceGetGraphicsRunningProcesses"}) {
    std::vector<Process> processes(1024);
    auto count = static_cast<unsigned>(processes.size());
    if (ask(list, device, &count, processes.data()) != success) continue;
    processes.resize(std::min<std::size_t>(count, processes.size()));
    // A process that uses both compute and graphics is in both lists, with the same memory.
    for (const Process& process : processes)
      gpu.holders[process.pid] = process.bytes == not_available ? 0 : process.bytes;
  }
}

}  // namespace probe
