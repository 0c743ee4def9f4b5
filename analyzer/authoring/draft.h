#pragma once

#include <string>
#include <vector>

#include "rulebook/rules.h"
#include "triage/input/reading.h"

namespace checkfail::draft {

struct Draft {
  std::string toml;                // A rule file; empty if no signature could be drafted.
  std::vector<std::string> notes;  // Which reports were left out, and why.
};

// Drafts a signature for each kind of unrecognized error, the commonest first. If there is none, it takes the errors
// that only a catch-all knows. Each signature has been tried together with the existing rules, and its examples are
// redacted. `report_set` must have been read with Detail::sample.
Draft draft_signatures(const triage::ReportSet& report_set, const Rulebook& book);

}  // namespace checkfail::draft
