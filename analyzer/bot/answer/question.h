#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bot/answer/report_texts.h"
#include "diagnose/diagnose.h"

namespace checkfail::bot {

// How many possible causes a comment names. A question must bear on one of them, or settle another.
constexpr std::size_t causes_in_view = 3;

struct Question {
  std::vector<std::string> subjects;  // "the driver's version".
  std::vector<std::string> commands;
};

// The facts that the rules lack to tell the open causes apart, as far as a command on the reporter's system shows them
// and its output is not yet in the texts. The commands are in rules/facts/questions.toml.
std::optional<Question> deciding_question(const Analysis& analysis, const Diagnosis& diagnosis,
                                          const std::vector<NamedText>& texts);

}  // namespace checkfail::bot
