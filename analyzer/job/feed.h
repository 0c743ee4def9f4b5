#pragma once

#include <poll.h>

#include <string_view>

#include "input/descriptor.h"
#include "job/backlog.h"

namespace checkfail {

// The pipe to an analysis that the job must never wait for. Once the analysis is gone, bytes are dropped.
class Feed {
 public:
  explicit Feed(Descriptor pipe);

  // Queues the bytes, and writes what the pipe can take now.
  void offer(std::string_view bytes);

  // What to poll for, to offer again when more would go through.
  pollfd waiting();

  // No more is taken, and the pipe is closed once all is written. Warns on standard error if bytes found no room.
  void finish();

  // Whether the pipe is closed: all was written after finish(), or the analysis is gone.
  bool closed() const { return !pipe_; }

 private:
  Descriptor pipe_;
  Backlog backlog_;
  bool finished_ = false;
};

// Says on standard error that the job's output cannot be written, for the reason in `error`.
void report_lost_output(int error);

}  // namespace checkfail
