#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "model/stacks.h"
#include "rulebook/context.h"

namespace checkfail {

// Finds the dumps of py-spy, PyStack and faulthandler among a text's lines.
class TextDumps {
 public:
  static constexpr std::array<std::string_view, 5> triggers{"Python v3.", "Traceback for thread", "Timeout (",
                                                            "most recent call first", "fatal exception"};

  explicit TextDumps(const Rulebook& book) : rules_(book) {}

  // Returns whether the line belongs to a dump that no other reader understands.
  bool take(std::string_view line, std::int64_t number, std::optional<int> rank);
  bool reading() const { return tool_ != Tool::none; }
  std::vector<ProcessSample> finish();

 private:
  enum class Tool { none, py_spy, pystack, faulthandler };

  void begin(Tool tool, std::int64_t number, std::optional<int> rank);
  void add_thread(ThreadSample thread);
  bool add_frame(std::string_view line);

  Context rules_;
  Tool tool_ = Tool::none;
  bool crashed_ = false;  // faulthandler's dumps then show a crash.
  std::vector<ProcessSample> dumps_;
  std::vector<Tool> tools_;  // Of each.
  std::size_t frames_ = 0;
};

}  // namespace checkfail
