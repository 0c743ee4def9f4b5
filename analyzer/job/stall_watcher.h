#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "live/sampler.h"
#include "stacks/stall.h"

namespace checkfail {

// Samples a job's stacks in a background thread while the job prints nothing.
class StallWatcher {
 public:
  struct Alarm {
    std::chrono::seconds after{};                 // 0 for none.
    std::function<void(const JobState&)> report;  // Called in the watcher's thread, once for each stall.
    bool kill = false;
  };

  StallWatcher(pid_t job, const Rulebook& book, ProcessAccess access, Alarm alarm);
  ~StallWatcher() { stop(); }
  StallWatcher(const StallWatcher&) = delete;
  StallWatcher& operator=(const StallWatcher&) = delete;

  void heard_output() { last_output_ = Clock::now(); }

  // Call it once the job has ended. Returns where it was stuck shortly before, if it was.
  JobState finish();
  bool killed() const { return killed_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Round {
    Clock::time_point time;
    std::vector<pid_t> pids;
    std::vector<ProcessSample> samples;
  };

  void watch();
  bool pause(Clock::duration time);
  void stop();
  Clock::duration interval(Clock::duration silence) const;
  void take_round();
  void close_window();
  void check_last_stall();
  void check_alarm();
  JobState state_in_last(std::size_t rounds) const;

  pid_t job_;
  Context rules_;
  Sampler sampler_;
  Alarm alarm_;
  std::atomic<Clock::time_point> last_output_ = Clock::now();
  std::deque<Round> window_;  // All from one silence.
  Clock::duration spent_{};
  JobState last_stall_;  // That of an earlier window, whose end may be the beginning of the job's.
  Round last_stall_round_;
  bool last_stall_checked_ = false;
  std::string reported_;
  std::atomic<bool> killed_ = false;
  std::mutex mutex_;
  std::condition_variable woken_;
  bool stopped_ = false;
  std::thread thread_;
};

}  // namespace checkfail
