#pragma once

#include <array>
#include <string>
#include <string_view>

#include "model/event.h"

namespace checkfail {

// Keeps the last graph that cuDNN's API log or its front end's log prints as JSON. A program stops at the call that
// fails, so that is the failed one.
class GraphLog {
 public:
  static constexpr std::array<std::string_view, 3> triggers{"\"operationGraph\":", "{\"context\":", "\"context\": {"};

  // Returns whether the line is part of a graph.
  bool take(std::string_view line);
  bool reading() const { return !partial_.empty(); }

  // Returns `convolution.*` or `attention.*`; only `convolution.source` for another graph; empty if there was none.
  Values facts() const;

 private:
  std::string last_;
  std::string partial_;  // Older front ends print a graph over many lines.
};

}  // namespace checkfail
