#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/event.h"
#include "rulebook/matcher.h"

namespace checkfail {

constexpr std::size_t max_events = 1000;

// The events of one input, with their signatures. Repeats are merged. When the list is full it drops
// harmless events and consequences first, and then those in the middle.
class EventList {
 public:
  explicit EventList(const Matcher& matcher) : matcher_(matcher) {}

  void add(Event&& event);
  void set_later_output(std::int64_t order, LaterOutput later_output);

  std::int64_t dropped() const { return dropped_; }

  // By Event::order. Leaves the list empty.
  std::vector<Event> take();

 private:
  struct Entry {
    Entry(Event&& first, int value) : event(std::move(first)), last_order(event.order), worth(value) {}

    Event event;
    std::int64_t last_order;
    int worth;
  };

  void tally(const Event& told, const std::vector<SignatureMatch>& matches, Event& kept);
  int worth_of(const Event& event) const;
  void make_room();

  const Matcher& matcher_;
  std::unordered_map<std::string, Entry> entries_;  // By what repeats have in common.
  std::unordered_map<std::int64_t, Entry*> by_last_order_;
  std::int64_t dropped_ = 0;
  std::size_t rank_reports_ = 0;
  int attempt_ = 0;  // Counts job restarts: the same error in another attempt is not a repeat.
};

}  // namespace checkfail
