#pragma once

#include <string>
#include <vector>

#include "rulebook/rule_files.h"
#include "rulebook/rules.h"

namespace checkfail {

struct RuleFiles {
  std::vector<RuleFile> files;
  std::string project;  // The .checkfail/ directory, if it was found but not passed with --rules. Not trusted.
  std::string refusal;  // Why that directory was ignored; empty if it was not.
};

// Returns the built-in rule files, those in the project's .checkfail/ and those in `folders`. Throws Error.
RuleFiles all_rule_files(const std::vector<std::string>& folders);

// The same, loaded, with a note on the project's rules. Throws Error at the first problem.
Rulebook open_rulebook(const std::vector<std::string>& folders);

}  // namespace checkfail
