#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bot/answer/duplicates.h"

// The part of a comment that is about earlier issues.

namespace checkfail::bot {

// Returns the paragraphs that say how an issue with a resolution was solved.
std::string solved_section(const Duplicate& solved);

// Returns the paragraph that lists the issues; empty if there are none.
std::string reported_section(const std::vector<Duplicate>& duplicates);

// Whether a line of the bot's comment belongs to one of those.
bool is_about_earlier_issues(std::string_view line);

// Returns the numbers of the earlier issues that the bot's comment links to, if any.
std::vector<std::int64_t> links_in(std::string_view comment);

// Whether the answer takes a general fix's place: it speaks of a package or a variable that the fix changes, or it
// advises against something that the fix names.
bool replaces(const history::Comment& answer, const Fix& fix, const Rulebook& book);

}  // namespace checkfail::bot
