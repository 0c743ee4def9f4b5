#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/event.h"
#include "model/line.h"

namespace checkfail {

// The parser's interface to the rules: it queries them and reports events through it.
class Listener {
 public:
  virtual ~Listener() = default;

  // For a line that no format matches: returns the offset at which a signature matches, or std::nullopt.
  virtual std::optional<std::size_t> recognise(std::string_view body) = 0;

  // Whether the rules say that the text is a line of this kind.
  virtual bool is(LineKind kind, std::string_view text) const = 0;

  // A finished event. Events finish in unspecified order; Event::order is the order in which they began.
  virtual void event(Event&& event) = 0;

  // What the output stream printed after the event with this Event::order. May be called repeatedly, and after event().
  virtual void later_output(std::int64_t order, LaterOutput later_output) = 0;
};

}  // namespace checkfail
