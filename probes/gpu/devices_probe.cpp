#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "device_probes.h"
#include "gpu/granted_cards.h"
#include "gpu/loader.h"
#include "paths.h"

namespace probe {
namespace {

using Card = Nvml::Card;
using Cards = std::vector<Card>;
using Pids = std::set<unsigned>;

std::string mebibytes(std::uint64_t bytes) {
  return std::to_string(bytes >> 20U) + " MiB";
}

// "2 x NVIDIA A100, 1 x Tesla T4".
std::string models_of(const Cards& cards) {
  std::map<std::string, int> counts;
  for (const Card& card : cards) ++counts[card.name.empty() ? "unnamed card" : card.name];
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

void observe_settings(const Cards& cards) {
  std::set<std::string> capabilities;
  std::set<std::optional<Nvml::Mode>> modes;
  for (const Card& card : cards) {
    if (card.lost) continue;
    capabilities.insert(card.capability);
    modes.insert(card.mode);
  }
  if (capabilities.size() == 1 && !capabilities.contains("")) observe("devices.capability", *capabilities.begin());
  const std::map<Nvml::Mode, std::string> names{
      {Nvml::Mode::shared, "default"}, {Nvml::Mode::exclusive, "exclusive"}, {Nvml::Mode::prohibited, "prohibited"}};
  if (!modes.empty() && !modes.contains(std::nullopt))
    observe("devices.mode", modes.size() == 1 ? names.at(**modes.begin()) : "mixed");
  if (std::any_of(cards.begin(), cards.end(), [](const Card& card) { return card.mig; }))
    observe("devices.mig", "true");
}

// Gives the faults in words.
std::vector<std::string> observe_health(const Cards& cards) {
  std::optional<std::uint64_t> errors;
  std::string remapping;
  for (const Card& card : cards) {
    if (card.ecc_errors) errors = errors.value_or(0) + *card.ecc_errors;
    if (card.remap_pending && remapping.empty()) remapping = "pending";
    if (card.remap_failed) remapping = "failed";
  }
  if (errors) observe("devices.ecc", std::to_string(*errors));
  if (!remapping.empty()) observe("devices.remapping", remapping);
  const auto lost = std::count_if(cards.begin(), cards.end(), [](const Card& card) { return card.lost; });
  if (lost > 0) observe("devices.lost", std::to_string(lost));

  std::vector<std::string> faults;
  if (lost > 0) faults.push_back(std::to_string(lost) + " fell off the bus");
  if (errors > 0U) faults.push_back(std::to_string(*errors) + " uncorrectable ECC error(s)");
  if (!remapping.empty()) faults.push_back("row remapping " + remapping);
  if (std::all_of(cards.begin(), cards.end(), [](const Card& card) { return card.mode == Nvml::Mode::prohibited; }))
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

// In a container NVML may give the host's pids, and the job would then pass for a stranger.
bool pids_are_ours(const Card& card, const Pids& job) {
  std::error_code ignored;
  const bool on_host = std::filesystem::read_symlink("/proc/self/ns/pid", ignored) == "pid:[4026531836]";
  return on_host || std::any_of(card.holders.begin(), card.holders.end(), [&](const auto& holder) {
           return job.contains(holder.first) || has_driver_mapped(holder.first);
         });
}

// Only the short name: a command line can hold secrets.
std::string process_called(unsigned pid, bool is_ours) {
  std::string name;
  if (is_ours) std::getline(std::ifstream("/proc/" + std::to_string(pid) + "/comm"), name);
  return "pid " + std::to_string(pid) + (name.empty() ? "" : " (" + name + ")");
}

void observe_holders(const std::string& prefix, const Card& card, const Pids& job) {
  const bool ours = pids_are_ours(card, job);
  if (!ours && !job.empty() && !card.holders.empty()) return;
  std::multimap<std::uint64_t, unsigned, std::greater<>> largest_first;
  std::uint64_t others = 0;
  for (const auto& [pid, bytes] : card.holders) {
    if (job.contains(pid)) continue;
    largest_first.emplace(bytes, pid);
    others += bytes;
  }
  observe(prefix + ".others", std::to_string(others));
  constexpr std::size_t most_named = 3;
  std::vector<std::string> names;
  for (const auto& [bytes, pid] : largest_first) {
    if (names.size() < most_named)
      names.push_back(process_called(pid, ours) + (bytes > 0 ? " with " + mebibytes(bytes) : ""));
  }
  if (largest_first.size() > most_named) names.push_back(std::to_string(largest_first.size() - most_named) + " more");
  if (!names.empty()) observe(prefix + ".holders", join(names, ", "));
}

// Of the card with least free. Gives it in words.
std::string observe_memory(const Cards& cards, const Pids& job) {
  const Card* fullest = nullptr;
  for (const Card& card : cards) {
    // A card that is split by MIG has memory that this process can never get.
    if (card.memory && !card.mig && (fullest == nullptr || card.memory->free < fullest->memory->free)) fullest = &card;
  }
  if (fullest == nullptr) return "";
  observe("devices.free", std::to_string(fullest->memory->free));
  observe("devices.total", std::to_string(fullest->memory->total));
  observe_holders("devices", *fullest, job);
  return ", " + mebibytes(fullest->memory->free) + " of " + mebibytes(fullest->memory->total) + " free" +
         (cards.size() > 1 ? " on the fullest" : "");
}

// For the watcher of a job, which learns only later which GPU the job's error is about.
void observe_each_gpu(const Cards& all, const Pids& job) {
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Card& card = all[index];
    if (!card.memory || card.mig) continue;
    const std::string prefix = "devices." + std::to_string(index);
    observe(prefix + ".total", std::to_string(card.memory->total));
    observe_holders(prefix, card, job);
    if (std::any_of(job.begin(), job.end(), [&](unsigned pid) { return card.holders.contains(pid); }))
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
  const Cards all = nvml.cards();
  const Grant grant = granted_cards(nvml, all);
  observe("devices.count", std::to_string(all.size()));
  observe("devices.granted", std::to_string(grant.cards.size()));
  observe_scheduler();
  if (all.empty()) return failed("NVML lists no card that this process may open");
  observe("devices.models", models_of(all));
  const Pids job = job_of(request);
  if (!job.empty()) observe_each_gpu(all, job);
  // CUDA does not count a lost GPU, so its loss changes which GPUs a job gets, even if it was not the job's.
  const auto unreachable = std::count_if(all.begin(), all.end(), [](const Card& card) { return card.lost; });
  const std::string lost = std::to_string(unreachable) + " of the machine's GPUs fell off the bus";
  if (unreachable > 0) observe("devices.unreachable", std::to_string(unreachable));
  if (grant.cards.empty()) return failed("CUDA_VISIBLE_DEVICES hides every card: " + models_of(all));

  const std::string hidden = grant.cards.size() < all.size()
                                 ? "; CUDA_VISIBLE_DEVICES hides " + std::to_string(all.size() - grant.cards.size())
                                 : "";
  if (!grant.identified && unreachable > 0) return failed(models_of(all) + hidden + "; " + lost);
  if (!grant.identified) return passed(models_of(all) + hidden + "; only CUDA can tell which are granted");
  if (unreachable == 0) observe_indexes(grant);
  observe_settings(grant.cards);
  std::vector<std::string> faults = observe_health(grant.cards);
  if (faults.empty() && unreachable > 0) faults.push_back(lost);
  const std::string summary = models_of(grant.cards) + observe_memory(grant.cards, job) + hidden;
  return faults.empty() ? passed(summary) : failed(summary + "; " + join(faults, "; "));
}

}  // namespace probe
