#pragma once

#include <cstdint>
#include <vector>

#include "rulebook/rules.h"

namespace checkfail {

struct Verification {
  std::vector<Problem> problems;
  std::int64_t examples = 0;
};

// Runs every rule's examples through the whole analysis, and finds rules that lack examples or that nothing reaches.
// An example fails as missing (its rule did not match), noisy (a near miss did) or wrong (the diagnosis differed).
Verification verify_rules(const Rulebook& book);

}  // namespace checkfail
