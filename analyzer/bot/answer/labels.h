#pragma once

#include <string>
#include <vector>

#include "bot/answer/verdict.h"

namespace checkfail::bot {

struct LabelPlan {
  std::vector<std::string> add;
  std::vector<LabelChange> remove;
};

// The configured labels for the framework and for a likely or confirmed cause. People have the last word: a label that
// one of them took off is not put back, and only one that the bot put on is taken off when the verdict moves.
LabelPlan plan_labels(const Issue& issue, const Verdict& verdict, const Settings& settings, Tracker& tracker);

}  // namespace checkfail::bot
