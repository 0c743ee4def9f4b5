#include "input/source.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "model/error.h"

namespace checkfail {

Source Source::of_descriptor(int descriptor, const std::string& name) {
  return Source([descriptor, name, reads = 0](char* buffer, std::size_t size) mutable {
    // On a long stream, a larger pipe buffer avoids most blocking at both ends. No effect if it is not a pipe.
    constexpr int many_reads = 64;
    if (reads <= many_reads && reads++ == many_reads) fcntl(descriptor, F_SETPIPE_SZ, 1 << 20);
    for (;;) {
      const ssize_t count = ::read(descriptor, buffer, size);
      if (count >= 0) return static_cast<std::size_t>(count);
      if (errno == EAGAIN) {
        pollfd readable{descriptor, POLLIN, 0};
        poll(&readable, 1, -1);
      } else if (errno != EINTR) {
        throw Error(name + ": cannot read it: " + std::strerror(errno));
      }
    }
  });
}

Source Source::of_text(std::string_view text) {
  return Source([text](char* buffer, std::size_t size) mutable {
    const std::size_t count = text.copy(buffer, size);
    text.remove_prefix(count);
    return count;
  });
}

std::size_t Source::fetch(char* buffer, std::size_t size) {
  const std::size_t count = ended_ ? 0 : reader_(buffer, size);
  ended_ = count == 0;
  bytes_read_ += count;
  return count;
}

std::string_view Source::peek(std::size_t size) {
  std::size_t held = ahead_.size();
  if (held < size) {
    ahead_.resize(size);
    while (held < size && !ended_) held += fetch(ahead_.data() + held, size - held);
    ahead_.resize(held);
  }
  return std::string_view(ahead_).substr(0, size);
}

std::size_t Source::read(char* buffer, std::size_t size) {
  if (ahead_.empty()) return fetch(buffer, size);
  const std::size_t count = ahead_.copy(buffer, size);
  ahead_.erase(0, count);
  return count;
}

}  // namespace checkfail
