#pragma once

#include <poll.h>

#include <string_view>

#include "input/descriptor.h"
#include "job/backlog.h"

namespace checkfail {

// A non-blocking pipe to the analysis process, so that the job never waits for it. Once that process has exited, bytes
// are dropped.
class Feed {
 public:
  explicit Feed(Descriptor pipe);

  // Queues the bytes, and writes what the pipe can take now.
  void offer(std::string_view bytes);

  // Returns what to poll for; call offer() again when it is ready. Its descriptor is -1 if nothing is queued.
  pollfd waiting();

  // Stops accepting bytes, and closes the pipe once the queue is written. Warns on standard error if any were dropped.
  void finish();

  // Whether the pipe is closed: everything was written after finish(), or the analysis has exited.
  bool closed() const { return !pipe_; }

 private:
  Descriptor pipe_;
  Backlog backlog_;
  bool finished_ = false;
};

// Warns on standard error that the job's output cannot be written. `error` is the errno value.
void report_lost_output(int error);

}  // namespace checkfail
