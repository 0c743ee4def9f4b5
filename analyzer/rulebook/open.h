#pragma once

#include <string>
#include <vector>

#include "rulebook/rule_files.h"
#include "rulebook/rules.h"

namespace checkfail {

struct RuleFiles {
  std::vector<RuleFile> files;
  std::string project;  // The .checkfail/ folder, if it was found and not given. Its files are not trusted.
  std::string refusal;  // Why that folder was left out; empty if it was not.
};

// The built-in rules, the project's .checkfail/ folder and the given folders. Throws Error.
RuleFiles all_rule_files(const std::vector<std::string>& folders);

// The same, loaded, with a note on the project's rules. Throws Error at the first problem.
Rulebook open_rulebook(const std::vector<std::string>& folders);

}  // namespace checkfail
