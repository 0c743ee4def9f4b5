#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "input/descriptor.h"

namespace checkfail {

// Buffers bytes for a slow reader: in memory, then in an unlinked temporary file. If that fails too, the text is
// dropped but its newlines are kept, so that line numbers stay correct.
class Backlog {
 public:
  explicit Backlog(std::size_t memory_limit = 8UL << 20U) : memory_limit_(memory_limit) {}

  void push(std::string_view bytes);

  // Returns the oldest bytes; empty only if none are queued. The view is valid until the next call.
  std::string_view front();
  void pop(std::size_t count) { taken_ += count; }

  std::uint64_t lost_bytes() const { return lost_bytes_; }

 private:
  bool spool(std::string_view bytes);

  std::size_t memory_limit_;
  std::string memory_;
  std::size_t taken_ = 0;
  Descriptor file_;
  off_t file_begin_ = 0;
  off_t file_end_ = 0;
  std::uint64_t owed_newlines_ = 0;
  std::uint64_t lost_bytes_ = 0;
};

}  // namespace checkfail
