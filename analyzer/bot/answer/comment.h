#pragma once

#include <string>
#include <vector>

#include "bot/answer/duplicates.h"
#include "bot/answer/verdict.h"

namespace checkfail::bot {

// Returns the bot's comment, marker first, within every tracker's size limit. `about` is a trusted URL, or empty.
std::string write_comment(const Verdict& verdict, std::vector<Duplicate> duplicates, const Project& project,
                          const std::string& about);

}  // namespace checkfail::bot
