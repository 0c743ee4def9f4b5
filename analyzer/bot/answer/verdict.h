#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bot/answer/project.h"
#include "bot/answer/question.h"
#include "bot/answer/report_texts.h"
#include "model/diagnosis.h"

namespace checkfail::bot {

// The bot's diagnosis of a report, and whether it is worth a comment.
struct Verdict {
  enum class Worth {
    answer,    // A likely or confirmed cause, with a fix for this crash.
    question,  // A question whose answer would identify the cause.
    little,    // Posted only if a maintainer asks, or to keep an earlier comment accurate.
    withheld,  // The fault may be in the project's own package, so only earlier issues are linked.
    muted,     // The project's settings suppress it.
  };

  Diagnosis diagnosis;
  Worth worth = Worth::little;
  std::string reason;  // Why it is neither an answer nor a question.
  std::optional<Question> question;
  bool probes_would_help = false;
  bool error_changed = false;  // A reply has replaced the report's first error.
  history::CrashKey crash;

  bool suppressed() const { return worth == Worth::withheld || worth == Worth::muted; }
};

// Diagnoses the latest error in the reporter's texts. It runs no probe: this machine is not the one that crashed.
Verdict judge_report(const std::string& title, std::vector<NamedText> texts, const Project& project);

// Returns the fingerprint, or an empty string if it is missing or weak.
std::string strong_fingerprint(const Diagnosis& diagnosis);

}  // namespace checkfail::bot
