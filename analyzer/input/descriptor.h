#pragma once

#include <unistd.h>

#include <string_view>
#include <utility>

namespace checkfail {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  void close() {
    if (number_ >= 0) ::close(std::exchange(number_, -1));
  }

 private:
  int number_ = -1;
};

struct Pipe {
  Descriptor read;
  Descriptor write;
};

// Both ends close on exec. Throws Error.
Pipe make_pipe();

// Two connected sockets, which close on exec. Throws Error.
std::pair<Descriptor, Descriptor> make_socket_pair();

// Blocks until everything is written. On failure returns false, with errno set.
bool write_all(int descriptor, std::string_view bytes);

}  // namespace checkfail
