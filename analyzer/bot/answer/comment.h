#pragma once

#include <string>
#include <vector>

#include "bot/answer/duplicates.h"
#include "bot/answer/verdict.h"

namespace checkfail::bot {

// Returns the bot's comment, marker first, within every tracker's size limit. `about` is a trusted URL, or empty.
std::string write_comment(const Verdict& verdict, const std::vector<Duplicate>& duplicates, const std::string& about);

// Returns the numbers of the earlier issues that such a comment links to, if any.
std::vector<std::int64_t> links_in(std::string_view comment);

}  // namespace checkfail::bot
