#pragma once

#include <vector>

#include "rulebook/rules.h"

namespace checkfail {

constexpr int rule_format = 1;

// The cause of a drafted signature, which is not used until the maintainer has replaced it.
constexpr std::string_view no_cause_yet = "TODO";

// Loads rule files, built-in or not, and checks their keys, ids and names. The result may be used only if no
// problem was added. Patterns are compiled now if their file is not built in, or if `thorough` is set.
Rulebook load_rules(std::vector<RuleFile> files, std::vector<Problem>& problems, bool thorough = false);

}  // namespace checkfail
