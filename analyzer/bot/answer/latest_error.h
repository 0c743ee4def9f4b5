#pragma once

#include <string>
#include <vector>

#include "bot/answer/project.h"
#include "bot/answer/report_texts.h"

namespace checkfail::bot {

struct LatestError {
  Findings findings;
  std::size_t post = 0;  // Where it first appears, if it replaces an earlier error; otherwise 0.
};

// Reads the reporter's texts from the post in which the error last changed. Earlier posts add only the facts that
// still hold.
LatestError read_latest_error(const std::string& title, const std::vector<NamedText>& texts, const Project& project);

}  // namespace checkfail::bot
