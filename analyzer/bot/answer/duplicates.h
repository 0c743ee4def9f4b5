#pragma once

#include <vector>

#include "bot/answer/project.h"
#include "model/diagnosis.h"

namespace checkfail::bot {

struct Duplicate {
  std::int64_t number = 0;
  bool closed = false;
};

// Returns up to three earlier issues with the same fingerprint, closed ones first, and none for a weak fingerprint. The
// tracker's search only supplies candidates: each is verified by its own text, or by the marker of the bot's comment on
// it. A failed search loses only its candidates. `linked` lists the issues that the comment already links.
std::vector<Duplicate> find_duplicates(const IssueId& id, const Diagnosis& diagnosis,
                                       const std::vector<std::int64_t>& linked, const Project& project,
                                       Tracker& tracker);

}  // namespace checkfail::bot
