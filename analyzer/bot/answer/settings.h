#pragma once

#include <string>
#include <vector>

#include "model/event.h"
#include "rulebook/rules.h"

namespace checkfail::bot {

// A project's choices. docs/bot.md says what each means.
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

// Throws Error, with the place of the first problem. The rulebook says which ids there are.
Settings read_settings(const RuleFile& file, const Rulebook& book);

}  // namespace checkfail::bot
