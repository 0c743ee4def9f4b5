#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/error.h"

namespace checkfail {

struct RuleFile {
  std::string name;
  std::string text;
  bool built_in = false;    // Checked when checkfail was built, so its patterns can wait until they are needed.
  std::string_view packed;  // Its document, if that was parsed then.
  bool trusted = true;      // False if checkfail found it by itself. Nothing is then run or loaded because of it.
};

struct Place {
  int file = 0;  // Index into the files that were loaded.
  int line = 0;
  int column = 0;
};

// Something wrong with a rule, and its mend.
struct Problem {
  Place place;
  std::string text;
};

// The rules/ folder, as compiled into the program.
std::vector<RuleFile> built_in_rule_files();

// Every .toml file under a folder, by name. Throws Error.
std::vector<RuleFile> read_rule_folder(const std::string& folder);

// "file:line:column: text".
std::string describe(const Problem& problem, const std::vector<RuleFile>& files);

// The line that has the problem, and a caret under the place.
std::string point_at(const Problem& problem, const std::vector<RuleFile>& files);

}  // namespace checkfail
