#include "collect/event_list.h"

#include <algorithm>

#include "stacks/history.h"
#include "text/strings.h"

namespace checkfail {
namespace {

constexpr auto worded = Matcher::Among::worded;  // The other signatures are tried only on kept events.
constexpr std::size_t max_ranks = 100000;
constexpr std::size_t max_rank_reports = 65536;

// Repeats differ in who reported them, and in addresses, times and counters.
std::string repeat_key(const Event& event, int attempt) {
  static const Pattern who(
      R"((?i)\b(rank|pid|gpu|device|worker|process|thread|block|task|node)(s?[ _:=#(\[]*)\d[\d,]*)");
  static const Pattern long_number(R"(0x[0-9a-fA-F]+|\d{4,}|\d+[.:]\d[\d.:]*)");
  constexpr std::size_t compared = 400;
  std::string text = first_line(event);
  text.resize(std::min(text.size(), compared));
  if (event.kind == EventKind::stack && !event.frames.empty()) text = event.frames.front().function;
  if (std::ranges::any_of(text, is_digit)) text = long_number.replace_all(who.replace_all(text, R"(\1\2)"), "0");
  text.reserve(text.size() + 32);
  text.insert(0, std::to_string(attempt))
      .append("/" + std::to_string(event.run))
      .append(name_of(event.kind))
      .append(event.signal)
      .append(std::to_string(event.exit_code.value_or(0)))
      .append(event.wraps ? "w" : "")
      .append(event.ignored ? "i" : "")
      .append(event.handled ? "h" : "")
      .append(event.retried ? "r" : "")
      .append(event.in_prose ? "p" : "");
  return text;
}

}  // namespace

void EventList::add(Event&& event) {
  if (event.rank) event.ranks.insert(*event.rank);
  event.last_seen = event.line;
  std::string key = repeat_key(event, attempt_);
  // Messages of several lines can share an uninformative first line.
  const bool needs_matching = contains(event.message, "\n") || !entries_.contains(key);
  if (needs_matching) event.matches = matcher_.match_event(event, worded);
  if (contains(event.message, "\n")) {
    const auto same = entries_.find(key);
    const auto same_signature = [](const SignatureMatch& a, const SignatureMatch& b) {
      return a.signature == b.signature;
    };
    if (same != entries_.end() && !std::ranges::equal(same->second.event.matches, event.matches, same_signature)) {
      for (const SignatureMatch& match : event.matches) key += "/" + std::to_string(match.signature);
    }
  }

  if (const auto found = entries_.find(key); found != entries_.end()) {
    Entry& entry = found->second;
    Event& kept = entry.event;
    by_last_order_.erase(entry.last_order);
    entry.last_order = event.order;
    by_last_order_[event.order] = &entry;
    // An exception that was printed above its frames comes a second time, with them.
    const bool same =
        event.file == kept.file && event.line == kept.line && kept.frames.empty() && !event.frames.empty();
    kept.count += same ? 0 : 1;
    if (!kept.rank_reports.empty())
      tally(event, needs_matching ? event.matches : matcher_.match_event(event, worded), kept);
    if (event.rank && kept.ranks.size() < max_ranks) kept.ranks.insert(*event.rank);
    if (event.file == kept.file) kept.last_seen = event.line;
    kept.later_output = {};
    if (kept.script.empty()) kept.script = event.script;
    if (kept.frames.empty() && !event.frames.empty()) {
      kept.frames = std::move(event.frames);
      kept.frames_omitted = event.frames_omitted;
      kept.code = std::move(event.code);
      kept.chain = event.chain;
      kept.matches = matcher_.match_event(kept, worded);
    }
    return;
  }

  for (const SignatureMatch& match : event.matches)
    attempt_ += matcher_.book().signatures[match.signature].restart ? 1 : 0;
  tally(event, event.matches, event);
  if (entries_.size() >= max_events) make_room();
  const int worth = worth_of(event);
  Entry& entry = entries_.try_emplace(std::move(key), std::move(event), worth).first->second;
  by_last_order_[entry.last_order] = &entry;
}

void EventList::tally(const Event& told, const std::vector<SignatureMatch>& matches, Event& kept) {
  for (const SignatureMatch& match : matches) {
    if (!matcher_.book().signatures[match.signature].tally || rank_reports_ == max_rank_reports) continue;
    kept.rank_reports.push_back({match.signature, told.rank, told.host, match.captures});
    // gloo's message does not name the collective, but the rank's traceback does.
    const auto outermost = std::find_if(told.frames.rbegin(), told.frames.rend(), [&](const Frame& frame) {
      return role_of(frame, Context(matcher_.book())) == "collective";
    });
    if (outermost != told.frames.rend()) kept.rank_reports.back().captures.emplace("operation", outermost->function);
    ++rank_reports_;
  }
}

void EventList::set_later_output(std::int64_t order, LaterOutput later_output) {
  if (const auto found = by_last_order_.find(order); found != by_last_order_.end())
    found->second->event.later_output = later_output;
}

int EventList::worth_of(const Event& event) const {
  bool recognised = false;
  bool can_be_origin = false;
  for (const SignatureMatch& match : event.matches) {
    const Signature& signature = matcher_.book().signatures[match.signature];
    if (signature.restart) return 3;
    recognised = true;
    can_be_origin = can_be_origin || signature.usual.role.value_or(Role::origin) == Role::origin;
  }
  if (can_be_origin) return 3;
  if (recognised || event.kind == EventKind::stack) return 0;
  return event.kind == EventKind::error ? 1 : 2;
}

void EventList::make_room() {
  constexpr std::size_t kept_at_each_end = 8;  // Per priority, so that a flood of one kind cannot evict the rest.
  // An entry with its order, which is then quick to sort by.
  using Ordered = std::pair<std::int64_t, decltype(entries_)::iterator>;
  std::map<int, std::vector<Ordered>> by_worth;
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry)
    by_worth[entry->second.worth].emplace_back(entry->second.event.order, entry);

  std::size_t excess = max_events / 2;
  for (auto& [worth, group] : by_worth) {
    std::ranges::sort(group, {}, &Ordered::first);
    const std::size_t count = std::min(excess, group.size() - std::min(group.size(), 2 * kept_at_each_end));
    const std::size_t first = (group.size() - count) / 2;
    for (std::size_t i = first; i < first + count; ++i) {
      const auto entry = group[i].second;
      dropped_ += entry->second.event.count;
      by_last_order_.erase(entry->second.last_order);
      entries_.erase(entry);
    }
    excess -= count;
  }
}

std::vector<Event> EventList::take() {
  std::vector<Event> events;
  events.reserve(entries_.size());
  for (auto& [key, entry] : entries_) events.push_back(std::move(entry.event));
  std::sort(events.begin(), events.end(), [](const Event& a, const Event& b) { return a.order < b.order; });
  for (Event& event : events) {
    matcher_.keep_catch_alls_to_first_line(event);
    matcher_.complete(event);
  }
  entries_.clear();
  by_last_order_.clear();
  return events;
}

}  // namespace checkfail
