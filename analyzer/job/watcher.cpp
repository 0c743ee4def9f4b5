#include "job/watcher.h"

#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>

#include "text/strings.h"

namespace checkfail {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr std::size_t max_processes = 64;
constexpr std::size_t max_layouts = 256;
constexpr seconds between_gpu_samples{15};
constexpr seconds close_to_the_end{45};  // A launcher takes a while to stop the other workers.

bool same_set_up(const Process& a, const Process& b) {
  const auto value = [](const Process& process, const char* name) {
    const auto found = process.variables.find(name);
    return found == process.variables.end() ? std::optional<std::string>() : found->second;
  };
  return a.executable == b.executable && a.interpreter == b.interpreter && a.shares_files == b.shares_files &&
         std::all_of(loader_variables.begin(), loader_variables.end(),
                     [&](const char* name) { return value(a, name) == value(b, name); });
}

}  // namespace

Watcher::Watcher(Finder job, GpuSampler gpu, const std::optional<Process>& known)
    : job_(std::move(job)), gpu_(std::move(gpu)) {
  if (known) seen_.processes.push_back(*known);
  thread_ = std::thread([this] {
    try {
      watch();
    } catch (const std::exception&) {
      return;  // The samples taken so far are still valid.
    }
  });
}

// Samples often at first, since many programs die while loading their libraries; then so rarely that it does not slow
// the job.
void Watcher::watch() {
  const Clock::time_point start = Clock::now();
  Clock::time_point gpu_due = start;
  for (std::size_t round = 0;; ++round) {
    const Clock::time_point began = Clock::now();
    const std::vector<pid_t> job = job_();
    // A job with many processes is sampled a few at a time.
    constexpr std::size_t at_a_time = 6;
    for (std::size_t i = 0; i < std::min(at_a_time, job.size()); ++i)
      note_process(job[(round * at_a_time + i) % job.size()]);
    sample_memory();
    sample_resident(job);
    const Clock::duration cost = Clock::now() - began;
    if (gpu_ && began >= gpu_due) {
      sample_gpu(job);
      gpu_due = Clock::now() + std::clamp<Clock::duration>(Clock::now() - start, seconds(1), between_gpu_samples);
    }
    const Clock::duration pause =
        std::clamp<Clock::duration>((Clock::now() - start) / 20, milliseconds(10), seconds(2));
    std::unique_lock lock(mutex_);
    if (woken_.wait_for(lock, std::max(pause, 4 * cost), [this] { return stopped_; })) return;
  }
}

void Watcher::note_process(pid_t pid) {
  if (const std::string counter = oom_counter_of(pid); !counter.empty() && oom_counters_.size() < max_processes) {
    oom_counters_.try_emplace(counter, Counter{read_oom_counter(counter).value_or(0)});
  }
  // A script may lower a limit for the program that it starts.
  for (const auto& [name, resource] : {std::pair("run.address_space", RLIMIT_AS), {"run.data_size", RLIMIT_DATA}}) {
    if (rlimit limit{}; prlimit(pid, resource, nullptr, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      seen_.observations[name] = std::to_string(limit.rlim_cur);
  }
  auto process = read_process(pid);
  if (!process) return;
  if (process->shares_files) seen_.layouts[pid] = std::move(process->layout);
  if (seen_.layouts.size() > max_layouts) seen_.layouts.erase(seen_.layouts.begin());
  std::vector<Process>& known = seen_.processes;
  const auto same =
      std::find_if(known.begin(), known.end(), [&](const Process& other) { return same_set_up(other, *process); });
  if (same != known.end()) {
    same->libraries.merge(process->libraries);
  } else if (known.size() < max_processes) {
    known.push_back(std::move(*process));
  }
}

void Watcher::sample_memory() {
  for (auto& [file, counter] : oom_counters_) {
    const std::int64_t kills = read_oom_counter(file).value_or(counter.kills);
    if (kills > counter.kills) counter = {kills, Clock::now()};
  }
  struct statvfs shm {};
  if (statvfs("/dev/shm", &shm) != 0 || shm.f_blocks == 0) return;
  seen_.observations["run.shm_total"] = std::to_string(shm.f_blocks * shm.f_frsize);
  if (shm.f_bavail * 20 < shm.f_blocks) shm_full_ = Clock::now();
}

// Only the largest process counts: it is the one that the OOM killer picks, and forked ones share their pages.
void Watcher::sample_resident(const std::vector<pid_t>& job) {
  std::int64_t pages = 0;
  for (const pid_t pid : job) {
    const std::string sizes = read_proc(pid, "statm");
    if (const auto fields = split(sizes, ' '); fields.size() > 1)
      pages = std::max(pages, to_integer(fields[1]).value_or(0));
  }
  if (pages == 0) return;
  resident_.emplace_back(Clock::now(), pages * sysconf(_SC_PAGESIZE));
  while (resident_.back().first - resident_.front().first > seconds(60)) resident_.pop_front();
}

// In a container, NVML's pids differ from the job's, so the job's own memory can look like another process's. Keeping
// the minimum avoids that, since one sample is from before the job allocated any.
void Watcher::sample_gpu(const std::vector<pid_t>& job) {
  Values sample = gpu_(job).observations;
  bool answered = false;
  for (int index = 0; index < to_integer(sample["devices.count"]).value_or(0); ++index) {
    const std::string gpu = "devices." + std::to_string(index);
    const auto others = to_integer(sample[gpu + ".others"]);
    if (!others) continue;
    answered = true;
    const auto [use, first] = seen_.gpus.try_emplace(index);
    const bool by_job = use->second.by_job || sample.contains(gpu + ".by_job");
    if (first || *others < use->second.others)
      use->second = {*others, to_integer(sample[gpu + ".total"]).value_or(0), sample[gpu + ".holders"]};
    use->second.by_job = by_job;
  }
  if (!answered) gpu_ = nullptr;
}

void Watcher::stop() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
  }
  woken_.notify_one();
  thread_.join();
}

JobObservations Watcher::finish() {
  const Clock::time_point end = Clock::now();
  stop();
  sample_memory();
  const auto recent = [&](const std::optional<Clock::time_point>& time) {
    return time && end - *time < close_to_the_end;
  };
  const bool killed = std::any_of(oom_counters_.begin(), oom_counters_.end(),
                                  [&](const auto& entry) { return recent(entry.second.rose); });
  if (!oom_counters_.empty()) seen_.observations["run.oom_killed"] = killed ? "true" : "false";
  if (!resident_.empty()) {
    const std::int64_t most = std::ranges::max(resident_, {}, [](const auto& sample) { return sample.second; }).second;
    seen_.observations["run.memory"] = std::to_string(most);
    seen_.observations["run.memory_growth"] = std::to_string(most - resident_.front().second);
  }
  if (recent(shm_full_)) seen_.observations["run.shm_full"] = "true";
  return std::move(seen_);
}

}  // namespace checkfail
