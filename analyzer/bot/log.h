#pragma once

#include <string>
#include <string_view>

namespace checkfail::bot {

// Masks a secret in all later log lines, even if a server echoes it. Call it before threads start.
void never_log(std::string secret);

// Returns the text on one line, with those secrets masked.
std::string loggable(std::string_view text);

// Writes one line to standard error. It never starts with untrusted text, which a CI runner could run as a command.
void log(std::string_view text);

}  // namespace checkfail::bot
