#pragma once

#include <string>
#include <vector>

#include "bot/answer/duplicates.h"
#include "bot/answer/verdict.h"

namespace checkfail::bot {

// The bot's comment, marker first, within every tracker's limit on size. `about` is a trusted address, or empty.
std::string write_comment(const Verdict& verdict, const std::vector<Duplicate>& duplicates, const std::string& about);

// The earlier issues that such a comment links.
std::vector<std::int64_t> links_in(std::string_view comment);

}  // namespace checkfail::bot
