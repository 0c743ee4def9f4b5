#include "diagnose/relations.h"

namespace checkfail {
namespace {

bool is_another_failure(const Claims& claims, std::size_t i, std::size_t origin) {
  const Event& event = claims.event(i);
  const Event& first = claims.event(origin);
  if (claims[i] != Claim::failure || event.kind == EventKind::notice) return false;
  if (first.chain != 0 && event.chain == first.chain) return false;
  const std::vector<std::string>& own = claims.judgement(i).causes;
  const std::vector<std::string>& origins = claims.judgement(origin).causes;
  if (!own.empty() && !origins.empty() && own[0] == origins[0]) return false;
  const bool right_after = i > origin && event.file == first.file && event.first_line - first.last_line <= 2;
  return !right_after;
}

Relation relation_of(const Claims& claims, std::size_t i, EventIndex origin, bool visited) {
  const Role role = claims.judgement(i).role;
  if (role == Role::harmless) return Relation::harmless;
  if (claims.is_of_earlier_run(i) && role != Role::clue) return Relation::other_failure;
  if (visited) return Relation::consequence;
  if (role == Role::clue) return Relation::clue;
  if (!origin) return Relation::survived;
  // Destructors fail as a crashed program exits.
  if (claims.event(i).ignored && i > *origin) return Relation::consequence;
  if (!claims.why_survived(i).empty()) return Relation::survived;
  if (i < claims.attempt_start()) return Relation::other_failure;
  if (i < *origin && (claims[i] == Claim::symptom || claims[i] == Claim::complaint)) return Relation::clue;
  return is_another_failure(claims, i, *origin) ? Relation::other_failure : Relation::consequence;
}

}  // namespace

std::vector<Relation> relate_events(const Claims& claims, EventIndex origin, const std::set<std::size_t>& visited) {
  std::vector<Relation> relations;
  relations.reserve(claims.size());
  for (std::size_t i = 0; i < claims.size(); ++i)
    relations.push_back(relation_of(claims, i, origin, visited.contains(i)));
  return relations;
}

}  // namespace checkfail
