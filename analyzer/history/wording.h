#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rulebook/rules.h"

// What people's words in an issue mean, according to the tables of rules/threads.toml.

namespace checkfail::history {

// Whether the first row of the table that matches the text says "yes". The table `project-TABLE`, which a project's
// rules may define, is asked first.
bool is_listed(const Rulebook& book, std::string_view table, std::string_view text);

// Returns a post without what it quotes from others, HTML comments and empty lines.
std::string own_text(std::string_view post);

// Returns the sentences of own_text() outside code blocks, from the first few kilobytes of them.
std::vector<std::string> sentences_of(std::string_view post);

// Whether any sentence of the post is listed in the table.
bool says(const Rulebook& book, std::string_view table, std::string_view post);

}  // namespace checkfail::history
