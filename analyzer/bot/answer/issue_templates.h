#pragma once

#include <set>
#include <string>
#include <string_view>

#include "bot/tracker/tracker.h"

namespace checkfail::bot {

// A repository's issue templates. An example error that a reporter left in place is not their crash.
class IssueTemplates {
 public:
  IssueTemplates() = default;
  IssueTemplates(Tracker& tracker, const std::string& repository);  // Reads .github/ and .gitea/. Throws TrackerError.

  // Blanks the lines that are a template's up to the end of their paragraph or code block. A real error that equals a
  // template's example follows another line, so it stays.
  std::string remove_from(std::string_view text) const;

 private:
  std::set<std::string> pairs_;  // Each line, after the line before it.
};

}  // namespace checkfail::bot
