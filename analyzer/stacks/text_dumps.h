#pragma once

#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "model/line.h"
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
  bool take(const Line& line);
  bool reading() const { return !open_.empty(); }
  std::vector<ProcessSample> finish();

 private:
  enum class Tool { py_spy, pystack, faulthandler };

  struct Dump {
    Tool tool;
    ProcessSample process;
  };

  Dump* open_dump(const Line& line);
  Dump& begin(Tool tool, const Line& line);
  bool read_heading(const Line& line);
  void read_body(const Line& line, Dump& dump);

  Context rules_;
  std::vector<Dump> dumps_;
  std::map<std::string, std::size_t> open_;  // The dump that each stream is in.
  std::int64_t last_line_ = 0;               // Of any dump.
  std::size_t lines_kept_ = 0;
  bool crashed_ = false;  // faulthandler's dumps then show a crash.
};

}  // namespace checkfail
