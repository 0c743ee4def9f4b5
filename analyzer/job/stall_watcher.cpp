#include "job/stall_watcher.h"

#include <algorithm>
#include <csignal>
#include <ctime>
#include <utility>

#include "live/processes.h"

namespace checkfail {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t fewest_rounds = 3;

std::chrono::nanoseconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// Every process is signalled, since a launcher that is stuck does not pass the signal on.
void end_processes(std::vector<pid_t> pids) {
  constexpr int tenths_of_grace = 100;
  for (const int signal : {SIGTERM, SIGCONT}) {
    for (const pid_t pid : pids) kill(pid, signal);
  }
  for (int waited = 0; waited < tenths_of_grace && !pids.empty(); ++waited) {
    std::this_thread::sleep_for(100ms);
    std::erase_if(pids, [](pid_t pid) { return read_proc(pid, "cmdline").empty(); });
  }
  for (const pid_t pid : pids) kill(pid, SIGKILL);
}

}  // namespace

StallWatcher::StallWatcher(pid_t job, const Rulebook& book, ProcessAccess access, Alarm alarm)
    : job_(job), rules_(book), sampler_(book, std::move(access)), alarm_(std::move(alarm)) {
  thread_ = std::thread([this] {
    try {
      watch();
    } catch (const std::exception&) {
      window_.clear();  // The log is still diagnosed.
    }
  });
}

bool StallWatcher::pause(Clock::duration time) {
  std::unique_lock lock(mutex_);
  return !woken_.wait_for(lock, time, [this] { return stopped_; });
}

// The samples' counters cover the time between them, so a long silence needs few.
StallWatcher::Clock::duration StallWatcher::interval(Clock::duration silence) const {
  const Clock::duration longest = alarm_.after > 0s ? Clock::duration(alarm_.after) / 8 : Clock::duration(10s);
  return std::min(std::max<Clock::duration>(silence / 6, 470ms), longest);
}

void StallWatcher::watch() {
  const Clock::time_point start = Clock::now();
  for (int tick = 1; !killed_ && pause(130ms); ++tick) {
    const Clock::time_point now = Clock::now();
    const Clock::time_point output = last_output_;
    if (tick < 512 && (tick & (tick - 1)) == 0) sampler_.note_ranks(process_tree(job_));
    if (!window_.empty() && output > window_.back().time) close_window();
    check_last_stall();
    // Half a percent of a core, after a start. What the user asked for with --stall is not held back.
    const bool affordable = spent_ < 300ms + (now - start) / 200;
    const Clock::duration least = alarm_.after > 0s ? Clock::duration(alarm_.after) / 8 : Clock::duration::max();
    const Clock::duration due = affordable ? interval(now - output) : least;
    if (now - (window_.empty() ? output : window_.back().time) < due) continue;
    take_round();
    check_alarm();
  }
}

void StallWatcher::take_round() {
  const auto before = thread_cpu_time();
  Round round{Clock::now(), process_tree(job_)};
  std::ranges::sort(round.pids);
  round.samples = sampler_.sample(round.pids);
  // A job that loses a process may be being torn down, and later samples would show only that.
  if (!window_.empty() && !std::ranges::includes(round.pids, window_.back().pids)) close_window();
  window_.push_back(std::move(round));
  while (window_.size() > samples_for_a_verdict && window_.back().time - window_[1].time >= alarm_.after)
    window_.pop_front();
  spent_ += thread_cpu_time() - before;
}

JobState StallWatcher::state_in_last(std::size_t rounds) const {
  if (rounds < fewest_rounds) return {};
  std::vector<ProcessSample> samples;
  for (std::size_t at = window_.size() - rounds; at < window_.size(); ++at)
    samples.insert(samples.end(), window_[at].samples.begin(), window_[at].samples.end());
  return state_of(samples, rules_);
}

void StallWatcher::close_window() {
  const auto before = thread_cpu_time();
  JobState state = state_in_last(std::min<std::size_t>(window_.size(), samples_for_a_verdict));
  if (!state.stall && window_.size() > fewest_rounds) state = state_in_last(fewest_rounds);
  // In a job without Python stacks, a wait says too little to displace what the log says.
  const bool telling = state.stall && !state.stall->frames.empty();
  if (telling && !(last_stall_.stall && last_stall_checked_)) {
    last_stall_ = std::move(state);
    last_stall_round_ = {Clock::now(), window_.back().pids};
    last_stall_checked_ = false;
  }
  window_.clear();
  reported_.clear();
  spent_ += thread_cpu_time() - before;
}

// If the job still has all its processes a little later, it went on. Otherwise its launcher may take a while to end it.
void StallWatcher::check_last_stall() {
  if (!last_stall_.stall) return;
  const Clock::duration age = Clock::now() - last_stall_round_.time;
  if (age > 45s) last_stall_ = {};
  if (age < 3s || std::exchange(last_stall_checked_, true)) return;
  std::vector<pid_t> pids = process_tree(job_);
  std::ranges::sort(pids);
  if (std::ranges::includes(pids, last_stall_round_.pids)) last_stall_ = {};
}

void StallWatcher::check_alarm() {
  if (alarm_.after == 0s || window_.back().time - window_.front().time < alarm_.after) return;
  const JobState state = state_in_last(window_.size());
  const std::string found = state.stall ? state.stall->summary : "";
  if (std::exchange(reported_, found) == found || found.empty()) return;
  alarm_.report(state);
  if (!alarm_.kill) return;
  killed_ = true;
  end_processes(process_tree(job_));
}

void StallWatcher::stop() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
  }
  woken_.notify_one();
  thread_.join();
}

JobState StallWatcher::finish() {
  stop();
  if (!last_stall_.stall) close_window();
  return std::move(last_stall_);
}

}  // namespace checkfail
