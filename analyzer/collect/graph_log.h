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
  static constexpr std::array<std::string_view, 2> triggers{"\"operationGraph\":", "{\"context\":"};

  // Returns whether the line is a graph.
  bool take(std::string_view line);

  // Returns `convolution.*` or `attention.*`; only `convolution.source` for another graph; empty if there was none.
  Values facts() const;

 private:
  std::string last_;
};

}  // namespace checkfail
