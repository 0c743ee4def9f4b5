#pragma once

#include <functional>
#include <string_view>

#include "input/paste/hard_wraps.h"
#include "model/line.h"

namespace checkfail {

// Turns the raw lines of one file into the lines that its programs printed.
class Unwrapper {
 public:
  Unwrapper(std::string_view file, std::function<void(const Line&)> receiver);

  void add(std::string_view raw, std::int64_t number);
  void flush() { joiner_.flush(); }

 private:
  void unwrap(std::string_view text, const Line& writer, int depth);
  void unwrap_segment(std::string_view text, Line line, int depth);
  void pass_fence(std::int64_t number);

  std::int64_t fences_ = 0;
  std::function<void(const Line&)> receiver_;
  std::optional<int> file_rank_;
  WrapJoiner joiner_;
};

}  // namespace checkfail
