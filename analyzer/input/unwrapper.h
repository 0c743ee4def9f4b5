#pragma once

#include <functional>
#include <string_view>

#include "input/paste/hard_wraps.h"
#include "input/paste/markdown.h"
#include "input/rich_output.h"
#include "model/line.h"

namespace checkfail {

// Turns the raw lines of one file into the lines that its programs printed.
class Unwrapper {
 public:
  // `start` is the beginning of the text, or all of it.
  Unwrapper(std::string_view file, std::string_view start, std::function<void(const Line&)> receiver);

  void add(std::string_view raw, std::int64_t number);
  void flush();

 private:
  void unwrap(std::string_view text, const Line& writer, int depth);
  void unwrap_segment(std::string_view text, Line line, int depth);
  void pass_fence(std::int64_t number);

  std::int64_t fences_ = 0;
  RichOutput rich_;
  std::optional<int> file_rank_;
  bool has_labels_;
  CommentRemover comments_;
  WrapJoiner joiner_;
};

}  // namespace checkfail
