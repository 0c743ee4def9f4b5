#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bot/answer/report_texts.h"
#include "diagnose/diagnose.h"

namespace checkfail::bot {

// How many possible causes a comment lists. A question must be relevant to one of them, or able to establish another.
constexpr std::size_t causes_in_view = 3;

struct Question {
  std::vector<std::string> subjects;  // "the driver's version".
  std::vector<std::string> commands;
};

// Returns a question for the facts that the rules need to distinguish the possible causes, or nullopt if there is
// nothing to ask. It covers only facts that a command on the reporter's system can show, and skips commands whose
// output is already in `texts`. The commands are in rules/facts/questions.toml.
std::optional<Question> deciding_question(const Analysis& analysis, const Diagnosis& diagnosis,
                                          const std::vector<NamedText>& texts);

}  // namespace checkfail::bot
