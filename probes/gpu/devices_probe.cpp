#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "device_probes.h"
#include "gpu/granted_gpus.h"
#include "gpu/loader.h"
#include "paths.h"

namespace probe {
namespace {

using GpuInfo = Nvml::GpuInfo;
using GpuList = std::vector<GpuInfo>;
using Pids = std::set<unsigned>;

std::string mebibytes(std::uint64_t bytes) {
  return std::to_string(bytes >> 20U) + " MiB";
}

// "2 x NVIDIA A100, 1 x Tesla T4".
std::string models_of(const GpuList& gpus) {
  std::map<std::string, int> counts;
  for (const GpuInfo& gpu : gpus) ++counts[gpu.name.empty() ? "unnamed GPU" : gpu.name];
  std::vector<std::string> models;
  models.reserve(counts.size());
  for (const auto& [name, count] : counts) models.push_back(std::to_string(count) + " x " + name);
  return join(models, ", ");
}

void observe_scheduler() {
  for (const auto& [variable, name] : {std::pair("SLURM_JOB_ID", "slurm"), std::pair("PBS_JOBID", "pbs"),
                                       std::pair("LSB_JOBID", "lsf"), std::pair("SGE_TASK_ID", "grid-engine"),
                                       std::pair("_CONDOR_SLOT", "htcondor"), std::pair("RAY_JOB_ID", "ray")}) {
    if (std::getenv(variable) != nullptr) return observe("devices.scheduler", name);
  }
}

void observe_settings(const GpuList& gpus) {
  std::set<std::string> capabilities;
  std::set<std::optional<Nvml::Mode>> modes;
  for (const GpuInfo& gpu : gpus) {
    if (gpu.lost) continue;
    capabilities.insert(gpu.capability);
    modes.insert(gpu.mode);
  }
  if (capabilities.size() == 1 && !capabilities.contains("")) observe("devices.capability", *capabilities.begin());
  const std::map<Nvml::Mode, std::string> names{
      {Nvml::Mode::shared, "default"}, {Nvml::Mode::exclusive, "exclusive"}, {Nvml::Mode::prohibited, "prohibited"}};
  if (!modes.empty() && !modes.contains(std::nullopt))
    observe("devices.mode", modes.size() == 1 ? names.at(**modes.begin()) : "mixed");
  if (std::any_of(gpus.begin(), gpus.end(), [](const GpuInfo& gpu) { return gpu.mig; })) observe("devices.mig", "true");
}

// Returns a description of each fault.
std::vector<std::string> observe_health(const GpuList& gpus) {
  std::optional<std::uint64_t> errors;
  std::string remapping;
  for (const GpuInfo& gpu : gpus) {
    if (gpu.ecc_errors) errors = errors.value_or(0) + *gpu.ecc_errors;
    if (gpu.remap_pending && remapping.empty()) remapping = "pending";
    if (gpu.remap_failed) remapping = "failed";
  }
  if (errors) observe("devices.ecc", std::to_string(*errors));
  if (!remapping.empty()) observe("devices.remapping", remapping);
  const auto lost = std::count_if(gpus.begin(), gpus.end(), [](const GpuInfo& gpu) { return gpu.lost; });
  if (lost > 0) observe("devices.lost", std::to_string(lost));

  std::vector<std::string> faults;
  if (lost > 0) faults.push_back(std::to_string(lost) + " fell off the bus");
  if (errors > 0U) faults.push_back(std::to_string(*errors) + " uncorrectable ECC error(s)");
  if (!remapping.empty()) faults.push_back("row remapping " + remapping);
  if (std::all_of(gpus.begin(), gpus.end(), [](const GpuInfo& gpu) { return gpu.mode == Nvml::Mode::prohibited; }))
    faults.emplace_back("the compute mode prohibits every process");
  return faults;
}

bool has_driver_mapped(unsigned pid) {
  std::ifstream maps("/proc/" + std::to_string(pid) + "/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find("/libcuda.so") != std::string::npos) return true;
  }
  return false;
}

// In a container, NVML may report the host's pids, and the job would then look like another process.
bool pids_are_ours(const GpuInfo& gpu, const Pids& job) {
  std::error_code ignored;
  const bool on_host = std::filesystem::read_symlink("/proc/self/ns/pid", ignored) == "pid:[4026531836]";
  return on_host || std::any_of(gpu.holders.begin(), gpu.holders.end(), [&](const auto& holder) {
           return job.contains(holder.first) || has_driver_mapped(holder.first);
         });
}

// Only the short name: a command line can hold secrets.
std::string process_called(unsigned pid, bool is_ours) {
  std::string name;
  if (is_ours) std::getline(std::ifstream("/proc/" + std::to_string(pid) + "/comm"), name);
  return "pid " + std::to_string(pid) + (name.empty() ? "" : " (" + name + ")");
}

void observe_holders(const std::string& prefix, const GpuInfo& gpu, const Pids& job) {
  const bool ours = pids_are_ours(gpu, job);
  if (!ours && !job.empty() && !gpu.holders.empty()) return;
  std::multimap<std::uint64_t, unsigned, std::greater<>> largest_first;
  std::uint64_t others = 0;
  for (const auto& [pid, bytes] : gpu.holders) {
    if (job.contains(pid)) continue;
    largest_first.emplace(bytes, pid);
    others += bytes;
  }
  observe(prefix + ".others", std::to_string(others));
  constexpr std::size_t max_named = 3;
  std::vector<std::string> names;
  for (const auto& [bytes, pid] : largest_first) {
    if (names.size() < max_named)
      names.push_back(process_called(pid, ours) + (bytes > 0 ? " with " + mebibytes(bytes) : ""));
  }
  if (largest_first.size() > max_named) names.push_back(std::to_string(largest_first.size() - max_named) + " more");
  if (!names.empty()) observe(prefix + ".holders", join(names, ", "));
}

// Observes the memory of the GPU with the least free. Returns a description; empty if it is unknown.
std::string observe_memory(const GpuList& gpus, const Pids& job) {
  const GpuInfo* fullest = nullptr;
  for (const GpuInfo& gpu : gpus) {
    // A GPU partitioned with MIG has memory that this process can never get.
    if (gpu.memory && !gpu.mig && (fullest == nullptr || gpu.memory->free < fullest->memory->free)) fullest = &gpu;
  }
  if (fullest == nullptr) return "";
  observe("devices.free", std::to_string(fullest->memory->free));
  observe("devices.total", std::to_string(fullest->memory->total));
  observe_holders("devices", *fullest, job);
  return ", " + mebibytes(fullest->memory->free) + " of " + mebibytes(fullest->memory->total) + " free" +
         (gpus.size() > 1 ? " on the fullest GPU" : "");
}

// For the watcher of a job, which learns only later which GPU the job's error is about.
void observe_each_gpu(const GpuList& all, const Pids& job) {
  for (std::size_t index = 0; index < all.size(); ++index) {
    const GpuInfo& gpu = all[index];
    if (!gpu.memory || gpu.mig) continue;
    const std::string prefix = "devices." + std::to_string(index);
    observe(prefix + ".total", std::to_string(gpu.memory->total));
    observe_holders(prefix, gpu, job);
    if (std::any_of(job.begin(), job.end(), [&](unsigned pid) { return gpu.holders.contains(pid); }))
      observe(prefix + ".by_job", "true");
  }
}

void observe_indexes(const Grant& grant) {
  std::vector<std::string> indexes;
  indexes.reserve(grant.indexes.size());
  for (const std::size_t index : grant.indexes) indexes.push_back(std::to_string(index));
  if (!indexes.empty()) observe("devices.indexes", join(indexes, ","));
}

Pids job_of(const Request& request) {
  Pids job;
  for (const std::string& pid : split(request.argument("pids"), ','))
    job.insert(static_cast<unsigned>(std::strtoul(pid.c_str(), nullptr, 10)));
  return job;
}

}  // namespace

Verdict devices(const Request& request) {
  const Loader loader(request);
  const Nvml nvml(loader.open("libnvidia-ml.so.1"));
  if (!nvml) return skipped(nvml.why_not());
  const GpuList all = nvml.gpus();
  const Grant grant = granted_gpus(nvml, all);
  observe("devices.count", std::to_string(all.size()));
  observe("devices.granted", std::to_string(grant.gpus.size()));
  observe_scheduler();
  if (all.empty()) return failed("NVML lists no GPU that this process may open");
  observe("devices.models", models_of(all));
  const Pids job = job_of(request);
  if (!job.empty()) observe_each_gpu(all, job);
  // CUDA does not count a lost GPU, so its loss changes which GPUs a job gets, even if it was not the job's.
  const auto unreachable = std::count_if(all.begin(), all.end(), [](const GpuInfo& gpu) { return gpu.lost; });
  const std::string lost = std::to_string(unreachable) + " of the machine's GPUs fell off the bus";
  if (unreachable > 0) observe("devices.unreachable", std::to_string(unreachable));
  if (grant.gpus.empty()) return failed("CUDA_VISIBLE_DEVICES hides every GPU: " + models_of(all));

  const std::string hidden = grant.gpus.size() < all.size()
                                 ? "; CUDA_VISIBLE_DEVICES hides " + std::to_string(all.size() - grant.gpus.size())
                                 : "";
  if (!grant.identified && unreachable > 0) return failed(models_of(all) + hidden + "; " + lost);
  if (!grant.identified)
    return passed(models_of(all) + hidden + "; which ones are visible cannot be determined without starting CUDA");
  if (unreachable == 0) observe_indexes(grant);
  observe_settings(grant.gpus);
  std::vector<std::string> faults = observe_health(grant.gpus);
  if (faults.empty() && unreachable > 0) faults.push_back(lost);
  const std::string summary = models_of(grant.gpus) + observe_memory(grant.gpus, job) + hidden;
  return faults.empty() ? passed(summary) : failed(summary + "; " + join(faults, "; "));
}

}  // namespace probe
