#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/error.h"

namespace checkfail {

struct RuleFile {
  std::string name;
  std::string text;
  bool built_in = false;    // Checked at build time, so its patterns can be compiled lazily.
  std::string_view packed;  // Its document, if it was parsed at build time.
  bool trusted = true;      // False if checkfail found it by itself. Nothing is then run or loaded because of it.
};

struct Place {
  int file = 0;  // Index into the files that were loaded.
  int line = 0;
  int column = 0;
};

// Something wrong with a rule, and how to fix it.
struct Problem {
  Place place;
  std::string text;
};

// Returns the rules/ directory, as compiled into the program.
std::vector<RuleFile> built_in_rule_files();

// Returns every .toml file under a directory, sorted by name. Throws Error.
std::vector<RuleFile> read_rule_folder(const std::string& folder);

// "file:line:column: text".
std::string describe(const Problem& problem, const std::vector<RuleFile>& files);

// Returns the offending line with a caret under the column; empty if there is no such line.
std::string point_at(const Problem& problem, const std::vector<RuleFile>& files);

}  // namespace checkfail
