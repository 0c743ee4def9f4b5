#include "collect/trigger_finder.h"

namespace checkfail {

std::vector<Trigger> find_triggers(std::string_view block, const Matcher& matcher, const FactReader& facts) {
  using Type = Matcher::Target::Type;
  std::vector<Trigger> triggers;
  matcher.waking_literals().scan(block, [&](std::size_t literal, std::size_t end) {
    bool wanted = false;
    bool window = false;
    for (const std::size_t index : matcher.woken_by(literal)) {
      const Matcher::Target& target = matcher.targets()[index];
      if (facts.spent(index) || matcher.events_only(target)) continue;
      wanted = true;
      // A fact needs only its own line, unless its value is on the next.
      window = window || target.type == Type::trigger || target.type == Type::signature ||
               (target.type == Type::fact && matcher.book().facts[target.rule].after);
    }
    if (wanted) triggers.push_back({end - 1, window});
  });
  return triggers;
}

}  // namespace checkfail
