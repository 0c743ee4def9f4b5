#pragma once

#include <vector>

#include "bot/answer/project.h"
#include "model/diagnosis.h"

namespace checkfail::bot {

struct Duplicate {
  std::int64_t number = 0;
  bool closed = false;
};

// Up to three earlier issues with the same fingerprint, closed ones first, and none for a weak fingerprint. The
// tracker's search only proposes: each is checked by its own text, or by the marker of the bot's comment on it.
// A search that fails costs its proposals and no more. `linked` are those that the comment names so far.
std::vector<Duplicate> find_duplicates(const IssueId& id, const Diagnosis& diagnosis,
                                       const std::vector<std::int64_t>& linked, const Project& project,
                                       Tracker& tracker);

}  // namespace checkfail::bot
