#include "collect/divergence.h"

#include <algorithm>

#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

// Spares nearly every line the rules' patterns.
bool may_hold_bad_number(std::string_view text) {
  for (std::size_t at = 0; at + 3 <= text.size(); ++at) {
    const auto small = [&](std::size_t offset) { return static_cast<char>(text[at + offset] | ' '); };
    const bool word = (small(0) == 'n' && small(1) == 'a' && small(2) == 'n') ||
                      (small(0) == 'i' && small(1) == 'n' && small(2) == 'f');
    if (word && (at + 3 == text.size() || !is_letter(text[at + 3]))) return true;
  }
  return false;
}

}  // namespace

void Divergence::read(const Line& line, std::int64_t& order) {
  constexpr std::size_t max_step_bytes = 500;
  line_ = line.number;
  constexpr std::size_t max_streams_followed = 64;
  const auto known = first_.find(line.stream);
  if (!may_hold_bad_number(line.text) || !book_.is_line(LineKind::diverged, line.text)) {
    if (known != first_.end() && book_.is_line(LineKind::finite, line.text)) first_.erase(known);
    return;
  }
  last_bad_line_ = line.number;
  if (known != first_.end()) {
    ++known->second.count;
    known->second.last_seen = line.number;
    return;
  }
  if (first_.size() == max_streams_followed) return;
  Event& event = first_[line.stream] =
      Event{.kind = EventKind::error, .message = clip(trim(line.text), max_step_bytes)};
  event.line = event.first_line = event.last_line = event.last_seen = line.number;
  event.order = ++order;
  event.passage = line.passage;
  event.rank = line.rank;
  event.host = line.host;
  event.diverged = true;
}

bool Divergence::awake() const {
  constexpr std::int64_t lines_to_recover = 200;
  return !first_.empty() && line_ - last_bad_line_ < lines_to_recover;
}

std::optional<Event> Divergence::finish() const {
  constexpr std::int64_t min_bad_steps = 3;
  std::optional<Event> earliest;
  for (const auto& [stream, event] : first_) {
    if (event.count >= min_bad_steps && (!earliest || event.order < earliest->order)) earliest = event;
  }
  return earliest;
}

}  // namespace checkfail
