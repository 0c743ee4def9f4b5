#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/event.h"
#include "model/line.h"

namespace checkfail {

// What the parser needs from, and gives to, whoever knows the rules.
class Listener {
 public:
  virtual ~Listener() = default;

  // For a line that no format claims: the offset at which a signature recognises it, if one does.
  virtual std::optional<std::size_t> recognise(std::string_view body) = 0;

  // Whether the rules say that the text is a line of this kind.
  virtual bool is(LineKind kind, std::string_view text) const = 0;

  // A finished event. Events finish in no promised order; Event::order tells how they began.
  virtual void event(Event&& event) = 0;

  // What the writer of the event with this Event::order printed later. May come several times, and after event().
  virtual void later_output(std::int64_t order, LaterOutput later_output) = 0;
};

}  // namespace checkfail
