#include "diagnose/related.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "diagnose/fingerprint.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr std::size_t max_summary_bytes = 160;

// "63 other ranks timed out".
std::string summary_of(const RelatedEvents& group, const Judgement& judgement, const Event* origin,
                       const Context& context) {
  const Event& event = group.first;
  if (group.relation == Relation::harmless || group.relation == Relation::clue) {
    const std::vector<std::string> sentences = explanation(judgement, context);
    if (!sentences.empty()) return join(sentences, " ");
  }
  std::optional<std::string> deed;
  if (judgement.signature != nullptr && !judgement.signature->summary.empty())
    deed = judgement.signature->summary.fill(focus(context, judgement));
  const bool others = origin != nullptr && origin->rank && !event.ranks.contains(*origin->rank);
  std::string who;
  if (event.ranks.size() == 1) who = "rank " + std::to_string(*event.ranks.begin());
  if (event.ranks.size() > 1) who = std::to_string(event.ranks.size()) + (others ? " other ranks" : " ranks");
  if (deed && group.relation == Relation::consequence) {
    return (who.empty() ? "a process" : who) + " " + *deed;
  }
  const std::string text =
      event.kind == EventKind::stack ? "a stack without its message" : clip(first_line(event), max_summary_bytes);
  if (who.empty()) return event.count > 1 ? fmt::format("{} ({} times)", text, event.count) : text;
  return who + ": " + text;
}

// A launcher's summary repeats the origin's own exit.
bool adds_nothing(const Event& event, const Event& origin) {
  const bool same_death = event.kind == EventKind::notice && !event.signal.empty() && event.signal == origin.signal;
  const bool plain_exit = event.exit_code == 1 && !event.rank;
  return event.kind == EventKind::stack || event.wraps || plain_exit ||
         (same_death && event.ranks.size() <= 1 && (!event.rank || event.rank == origin.rank));
}

}  // namespace

std::vector<RelatedEvents> group_related(const std::vector<Judgement>& judged, const OriginResult& found,
                                         const Context& context) {
  const Event* origin = found.origin ? judged[*found.origin].event : nullptr;
  std::vector<RelatedEvents> groups;
  std::vector<const Judgement*> leaders;
  std::map<std::pair<Relation, std::string>, std::size_t> known;
  for (std::size_t i = 0; i < judged.size(); ++i) {
    const Judgement& judgement = judged[i];
    const Event& event = *judgement.event;
    const bool says_nothing =
        found.relations[i] == Relation::consequence && origin != nullptr && adds_nothing(event, *origin);
    const bool echo = found.relations[i] == Relation::clue && found.origin && judgement.specific() &&
                      judgement.signature == judged[*found.origin].signature &&
                      judgement.causes == judged[*found.origin].causes;
    // Such a line is used only to find where its rank runs.
    const bool roll_call = judgement.signature != nullptr && judgement.signature->tally == Tally::member;
    if (i == found.origin || roll_call || says_nothing || echo || judgement.is_nothing() || event.last_words) continue;
    const std::string kind =
        judgement.specific()
            ? judgement.signature->id
            : fingerprint_of(
                  {.kind = event.kind, .message = event.message, .signal = event.signal, .exit_code = event.exit_code})
                  .text;
    const auto [entry, fresh] = known.emplace(std::pair(found.relations[i], kind), groups.size());
    if (fresh) {
      groups.push_back({found.relations[i], event, judgement.signature_id()});
      leaders.push_back(&judgement);
    } else {
      groups[entry->second].first.count += event.count;
      groups[entry->second].first.ranks.insert(event.ranks.begin(), event.ranks.end());
    }
  }
  for (std::size_t i = 0; i < groups.size(); ++i)
    groups[i].summary = summary_of(groups[i], *leaders[i], origin, context);
  std::stable_sort(groups.begin(), groups.end(),
                   [](const RelatedEvents& a, const RelatedEvents& b) { return a.relation < b.relation; });
  return groups;
}

}  // namespace checkfail
