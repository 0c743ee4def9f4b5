#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "live/processes.h"
#include "model/probe.h"

namespace checkfail {

// Samples a running job in a background thread, since its processes and memory usage cannot be seen after it exits.
// Read-only.
class Watcher {
 public:
  using Finder = std::function<std::vector<pid_t>()>;
  using GpuSampler = std::function<ProbeResult(const std::vector<pid_t>& job)>;

  // `gpu` may be empty, and is not called again once it returns no data. `known` is recorded as already seen.
  Watcher(Finder job, GpuSampler gpu, const std::optional<Process>& known = std::nullopt);
  ~Watcher() { stop(); }
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  JobObservations finish();

 private:
  using Clock = std::chrono::steady_clock;

  struct Counter {
    std::int64_t kills = 0;
    std::optional<Clock::time_point> rose;
  };

  void watch();
  void stop();
  void note_process(pid_t pid);
  void sample_memory();
  void sample_resident(const std::vector<pid_t>& job);
  void sample_gpu(const std::vector<pid_t>& job);

  Finder job_;
  GpuSampler gpu_;
  JobObservations seen_;
  std::map<std::string, Counter> oom_counters_;
  std::optional<Clock::time_point> shm_full_;
  std::deque<std::pair<Clock::time_point, std::int64_t>> resident_;  // The last minute's.
  std::mutex mutex_;
  std::condition_variable woken_;
  bool stopped_ = false;
  std::thread thread_;
};

}  // namespace checkfail
