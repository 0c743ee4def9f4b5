#pragma once

#include <string>
#include <vector>

#include "model/event.h"
#include "rulebook/rules.h"

namespace checkfail::bot {

// A project's bot settings. docs/bot.md describes each one.
struct Settings {
  enum class Speak { when_sure, when_useful, never };

  Speak speak = Speak::when_useful;
  std::vector<std::string> muted;  // Cause ids; one may end in "*".
  std::vector<std::string> packages;
  std::vector<std::string> bots;
  std::int64_t max_age_days = 7;
  bool link_duplicates = true;
  std::string probe_install;             // The command that installs checkfail for a reporter.
  std::vector<std::string> skip_labels;  // In lower case, like the types.
  std::vector<std::string> skip_types;
  std::vector<Pattern> skip_titles;
  Values framework_labels;
  Values cause_labels;  // Keys as in `muted`.
};

// Returns the parsed settings, or throws Error with the location of the first problem. `book` defines the valid ids.
Settings read_settings(const RuleFile& file, const Rulebook& book);

}  // namespace checkfail::bot
