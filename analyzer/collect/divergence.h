#pragma once

#include <array>
#include <map>
#include <optional>

#include "model/event.h"
#include "model/line.h"
#include "rulebook/rules.h"

namespace checkfail {

// Finds a loss or gradient norm that turns NaN or infinite and stays so. One that is finite again, as after an overflow
// under loss scaling, is forgotten.
class Divergence {
 public:
  // An infinite loss is a NaN a step or two later, well within a trigger's window. A bare " nan" would not do, since
  // Megatron prints "number of nan iterations" on every step.
  static constexpr std::array triggers{": nan", ":nan", "= nan", "=nan", "ss nan", "rm nan", "is nan", "(nan", "-nan",
                                       ": NaN", ":NaN", "= NaN", "=NaN", "ss NaN", "rm NaN", "is NaN", ": NAN"};

  explicit Divergence(const Rulebook& book) : book_(book) {}

  // `order` numbers the events; the first bad step takes a number.
  void read(const Line& line, std::int64_t& order);

  // Whether it needs every line, to see a recovery.
  bool awake() const;

  // The first bad step, with the number of bad steps as its count; nothing if the value is finite at the end.
  std::optional<Event> finish() const;

 private:
  const Rulebook& book_;
  std::map<std::string, Event> first_;  // By output stream, so that another process's loss hides nothing.
  std::int64_t last_bad_line_ = 0;
  std::int64_t line_ = 0;
};

}  // namespace checkfail
