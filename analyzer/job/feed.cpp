#include "job/feed.h"

#include <fmt/format.h>

#include <fcntl.h>

#include <cerrno>
#include <cstring>
#include <string>

namespace checkfail {

Feed::Feed(Descriptor pipe) : pipe_(std::move(pipe)) {
  if (pipe_) fcntl(pipe_.get(), F_SETFL, O_NONBLOCK);
}

void Feed::offer(std::string_view bytes) {
  if (pipe_ && !finished_ && !bytes.empty()) backlog_.push(bytes);
  for (bytes = backlog_.front(); pipe_ && !bytes.empty(); bytes = backlog_.front()) {
    const ssize_t count = write(pipe_.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EAGAIN && errno != EINTR) pipe_.close();
    if (count < 0) return;
    backlog_.pop(static_cast<std::size_t>(count));
  }
  if (finished_) pipe_.close();
}

pollfd Feed::waiting() {
  return {backlog_.front().empty() ? -1 : pipe_.get(), POLLOUT, 0};
}

void Feed::finish() {
  if (backlog_.lost_bytes() > 0) {
    write_all(STDERR_FILENO, fmt::format("checkfail: {} bytes were not analysed because they arrived too fast and "
                                         "could not be buffered in TMPDIR; all output was still forwarded\n",
                                         backlog_.lost_bytes()));
  }
  finished_ = true;
  offer("");
}

void report_lost_output(int error) {
  write_all(STDERR_FILENO, std::string("checkfail: cannot write the job's output: ") + std::strerror(error) +
                               "; the job keeps running, but its output is lost until writes succeed again\n");
}

}  // namespace checkfail
