#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace checkfail::bot {

using Clock = std::chrono::steady_clock;

// Lets one thread interrupt another thread's sleep.
class Shutdown {
 public:
  void request() {
    const std::lock_guard lock(mutex_);
    requested_ = true;
    changed_.notify_all();
  }

  // Returns true at `time`, or false as soon as a shutdown is or was requested.
  bool sleep_until(Clock::time_point time) {
    std::unique_lock lock(mutex_);
    return !changed_.wait_until(lock, time, [&] { return requested_; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool requested_ = false;
};

}  // namespace checkfail::bot
