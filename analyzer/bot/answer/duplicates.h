#pragma once

#include <vector>

#include "bot/answer/project.h"
#include "bot/answer/verdict.h"
#include "history/resolution.h"

namespace checkfail::bot {

struct Duplicate {
  std::int64_t number = 0;
  bool closed = false;
  std::optional<history::Resolution> resolution;
};

// Returns up to three earlier issues with the same crash: solved ones first, then closed ones. The tracker's search
// only supplies candidates: each is verified by its reporter's text, or by the marker of the bot's comment on it. A
// failed search loses only its candidates. `linked` lists the issues that the comment already links.
std::vector<Duplicate> find_duplicates(const IssueId& id, const Verdict& verdict,
                                       const std::vector<std::int64_t>& linked, const Project& project,
                                       Tracker& tracker);

}  // namespace checkfail::bot
