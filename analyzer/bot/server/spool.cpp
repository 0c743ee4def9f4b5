#include "bot/server/spool.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>

#include "bot/log.h"
#include "bot/reading.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_jobs = 100000;
constexpr int max_failures = 1000;  // About a week, at the longest pause.
constexpr std::chrono::seconds max_pause{600};
constexpr std::size_t max_deaths = 5;

// A job file contains this line, then one dot for each time the process died while running the job.
std::string line_of(const Job& job) {
  return "checkfail-bot job 1 " + job.issue.text() + (job.commanded ? " commanded\n" : "\n");
}

void set_aside(const fs::path& file, const std::string& why) {
  std::error_code ignored;
  fs::rename(file, fs::path(file).replace_extension(".failed"), ignored);
  log(file.string() + " was renamed to .failed: " + why);
}

}  // namespace

Spool::Spool(fs::path folder) : folder_(std::move(folder)) {
  std::error_code error;
  fs::create_directories(folder_, error);
  handle_ = Descriptor(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!handle_ || access(folder_.c_str(), W_OK) != 0)
    throw Error(fmt::format("{}: cannot store deliveries here: {}; pass a different --state", folder_.string(),
                            error ? error.message() : std::strerror(errno)));
  if (flock(handle_.get(), LOCK_EX | LOCK_NB) != 0)
    throw Error(folder_.string() + ": another checkfail-bot is using this directory; pass a different --state");

  std::map<std::int64_t, fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const auto number = to_integer(entry.path().stem().string());
    if (!number) continue;
    last_number_ = std::max(last_number_, *number);
    if (entry.path().extension() == ".job") files[*number] = entry.path();
    if (entry.path().extension() == ".partial") fs::remove(entry.path(), error);  // It was never acknowledged.
  }
  for (const auto& entry : files) restore(entry.second);
}

void Spool::restore(const fs::path& file) {
  static const Pattern version(R"(^checkfail-bot job (\d+) )");
  static const Pattern form(R"(^checkfail-bot job 1 ([^#\s]+)#(\d{1,18})( commanded)?\n(\.*)$)");
  const std::string text = read_whole(file, "a waiting delivery");
  if (const Match match = version.find(text); match && match[1] != "1")
    throw Error(file.string() + ": a newer checkfail-bot left this delivery; use that version to process it");
  const Match match = form.find(text);
  if (!match || !is_repository_name(match[1])) return set_aside(file, "it is corrupt");
  if (match[4].size() >= max_deaths) return set_aside(file, "the server keeps crashing while processing it");
  enqueue({{{std::string(match[1]), to_integer(match[2]).value_or(0)}, !match[3].empty()}, {file}});
  ++size_;
}

void Spool::enqueue(Batch batch) {
  const auto same = std::find_if(waiting_.begin(), waiting_.end(),
                                 [&](const Batch& other) { return other.job.issue == batch.job.issue; });
  if (same == waiting_.end()) {
    waiting_.push_back(std::move(batch));
  } else {
    same->files.insert(same->files.end(), batch.files.begin(), batch.files.end());
    same->job.commanded = same->job.commanded || batch.job.commanded;
    same->due = std::min(same->due, batch.due);
  }
  changed_.notify_one();
}

void Spool::add(const Job& job) {
  std::unique_lock lock(mutex_);
  if (size_ >= max_jobs) throw Error("too many deliveries are waiting");
  const std::string name = std::to_string(++last_number_);
  lock.unlock();

  const fs::path partial = folder_ / (name + ".partial");
  const fs::path file = folder_ / (name + ".job");
  const Descriptor output(open(partial.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!output || !write_all(output.get(), line_of(job)) || fsync(output.get()) != 0 ||
      rename(partial.c_str(), file.c_str()) != 0 || fsync(handle_.get()) != 0) {
    const std::string reason = std::error_code(errno, std::generic_category()).message();
    unlink(partial.c_str());
    throw Error(fmt::format("cannot write to {}: {}", folder_.string(), reason));
  }
  lock.lock();
  enqueue({job, {file}});
  ++size_;
}

std::string Spool::why_full() {
  if (size() >= max_jobs) return "too many deliveries are waiting";
  std::string name = folder_ / "trial-XXXXXX";
  const Descriptor trial(mkostemp(name.data(), O_CLOEXEC));
  if (trial && unlink(name.c_str()) == 0 && write_all(trial.get(), line_of({}))) return "";
  return "deliveries cannot be stored: " + std::error_code(errno, std::generic_category()).message();
}

std::optional<Spool::Batch> Spool::take() {
  std::unique_lock lock(mutex_);
  while (!closed_) {
    const Clock::time_point now = Clock::now();
    Clock::time_point soonest = now + max_pause;
    for (auto batch = waiting_.begin(); batch != waiting_.end(); ++batch) {
      soonest = std::min(soonest, batch->due);
      if (batch->due > now) continue;
      Batch taken = std::move(*batch);
      waiting_.erase(batch);
      lock.unlock();
      std::ofstream(taken.files[0], std::ios::app) << '.';
      return taken;
    }
    changed_.wait_until(lock, soonest);
  }
  return std::nullopt;
}

void Spool::finish(const Batch& batch) {
  for (const fs::path& file : batch.files) unlink(file.c_str());
  const std::lock_guard lock(mutex_);
  size_ -= batch.files.size();
}

void Spool::give_up(const Batch& batch) {
  for (const fs::path& file : batch.files) set_aside(file, "to retry, rename it to .job and restart");
  finish(batch);
}

void Spool::postpone(Batch batch) {
  if (++batch.failures >= max_failures) return give_up(batch);
  // The process survived this attempt, so clear the dots that count crashes.
  std::string line;
  std::error_code ignored;
  if (std::getline(std::ifstream(batch.files[0]), line)) fs::resize_file(batch.files[0], line.size() + 1, ignored);
  batch.due = Clock::now() + std::min(max_pause, std::chrono::seconds(1L << std::min(batch.failures - 1, 10)));
  const std::lock_guard lock(mutex_);
  enqueue(std::move(batch));
}

void Spool::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

std::size_t Spool::size() {
  const std::lock_guard lock(mutex_);
  return size_;
}

}  // namespace checkfail::bot
