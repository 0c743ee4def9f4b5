#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bot/answer/project.h"
#include "bot/answer/question.h"
#include "bot/answer/report_texts.h"
#include "model/diagnosis.h"

namespace checkfail::bot {

// What the bot makes of a report, and whether that is worth a comment.
struct Verdict {
  enum class Worth {
    answer,    // A likely or confirmed cause, with a fix for this crash.
    question,  // The one that would decide.
    little,    // Told only if a maintainer asks, or to keep an earlier comment true.
    withheld,  // The project does not want it told.
  };

  Diagnosis diagnosis;
  Worth worth = Worth::little;
  std::string reason;  // Why it is neither an answer nor a question.
  std::optional<Question> question;
  bool probes_would_help = false;
};

// Diagnoses the reporter's texts as one job. It runs no probe: this machine is not the one that crashed.
Verdict judge_report(const std::string& title, const std::vector<NamedText>& texts, const Project& project);

// Empty if there is none, or only a weak one.
std::string strong_fingerprint(const Diagnosis& diagnosis);

}  // namespace checkfail::bot
