#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "input/descriptor.h"

namespace checkfail {

// Bytes that wait for a slow reader: in memory, then in an unlinked temporary file. If even that fails, text is
// given up but its newlines are kept, so that line numbers stay true.
class Backlog {
 public:
  explicit Backlog(std::size_t memory_limit = 8UL << 20U) : memory_limit_(memory_limit) {}

  void push(std::string_view bytes);

  // The oldest bytes; empty only if none wait. The view lasts until the next call.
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
