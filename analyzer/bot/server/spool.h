#pragma once

#include <condition_variable>
#include <filesystem>
#include <list>
#include <mutex>
#include <optional>
#include <vector>

#include "bot/server/event.h"
#include "input/descriptor.h"

namespace checkfail::bot {

// A job queue in a directory, one file per job, so that it survives restarts. Any thread may add; only one may take.
class Spool {
 public:
  // The queued jobs for one issue, which are processed together.
  struct Batch {
    Job job;
    std::vector<std::filesystem::path> files;
    int failures = 0;
    Clock::time_point due;
  };

  // Resumes the jobs that an earlier process left. Throws Error if another process has locked the directory.
  explicit Spool(std::filesystem::path folder);

  // When it returns, the job is on the disk. Throws Error.
  void add(const Job& job);

  // Returns why add() would fail now, or an empty string. It writes a file to find out.
  std::string why_full();

  // Blocks until a batch is due and returns it. Returns nullopt after close().
  std::optional<Batch> take();
  void finish(const Batch& batch);
  void give_up(const Batch& batch);  // Its files stay, as *.failed.
  void postpone(Batch batch);        // Backs off exponentially, and gives up after a week.

  void close();
  std::size_t size();  // The number of queued and running jobs.

 private:
  void restore(const std::filesystem::path& file);
  void enqueue(Batch batch);

  const std::filesystem::path folder_;
  Descriptor handle_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Batch> waiting_;
  std::size_t size_ = 0;
  std::int64_t last_number_ = 0;
  bool closed_ = false;
};

}  // namespace checkfail::bot
