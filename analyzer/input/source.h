#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace checkfail {

// A stream of bytes that supports peeking.
class Source {
 public:
  // Fills part of a buffer and returns the byte count; 0 means the end. May throw Error.
  using Reader = std::function<std::size_t(char* buffer, std::size_t size)>;

  explicit Source(Reader reader) : reader_(std::move(reader)) {}

  // Neither takes ownership of its argument.
  static Source of_descriptor(int descriptor, const std::string& name);
  static Source of_text(std::string_view text);

  // Returns the next `size` bytes, or fewer at the end, without consuming them. The view is valid until the next call.
  std::string_view peek(std::size_t size);
  void skip(std::size_t size) { ahead_.erase(0, size); }  // Only bytes that peek() has returned.
  std::size_t read(char* buffer, std::size_t size);

  std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  std::size_t fetch(char* buffer, std::size_t size);

  Reader reader_;
  std::string ahead_;
  std::uint64_t bytes_read_ = 0;
  bool ended_ = false;  // A terminal reports EOF only once.
};

}  // namespace checkfail
