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
  Values framework_labels;
  Values cause_labels;  // Keys as in `muted`.
};

// Returns the parsed settings, or throws Error with the location of the first problem. `book` defines the valid ids.
Settings read_settings(const RuleFile& file, const Rulebook& book);

}  // namespace checkfail::bot
