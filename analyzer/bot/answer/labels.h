#pragma once

#include <string>
#include <vector>

#include "bot/answer/verdict.h"

namespace checkfail::bot {

struct LabelPlan {
  std::vector<std::string> add;
  std::vector<LabelChange> remove;
};

// Returns the changes that apply the configured labels for the framework and for a likely or confirmed cause. People
// override the bot: it never restores a label that a person removed, and removes only stale labels that it added.
LabelPlan plan_labels(const Issue& issue, const Verdict& verdict, const Settings& settings, Tracker& tracker);

}  // namespace checkfail::bot
