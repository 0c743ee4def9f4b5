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

// Jobs that wait in a folder, one file each, so that they outlive the process. Any thread may add; one takes.
class Spool {
 public:
  // The waiting jobs for one issue, which one look at it serves.
  struct Batch {
    Job job;
    std::vector<std::filesystem::path> files;
    int failures = 0;
    Clock::time_point due;
  };

  // Takes over what an earlier process left. Throws Error if another process has the folder.
  explicit Spool(std::filesystem::path folder);

  // When it returns, the job is on the disk. Throws Error.
  void add(const Job& job);

  // Waits for a batch that is due. Nothing after close().
  std::optional<Batch> take();
  void finish(const Batch& batch);
  void give_up(const Batch& batch);  // Its files stay, as *.failed.
  void postpone(Batch batch);        // Longer each time. After a week it gives up.

  void close();
  std::size_t size();  // Jobs that wait or run.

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
