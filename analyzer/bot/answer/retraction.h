#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bot/answer/project.h"
#include "bot/answer/report_texts.h"

namespace checkfail::bot {

// A comment that the bot no longer updates can still repeat what the reporter has since edited out, such as a secret
// that redaction did not know. Gives the comment to put in its place, or nothing if it repeats no such word.
// The replacement answers the same replies as the comment did, and not those that came after the bot stood down.
std::optional<std::string> without_retracted_words(const Thread& thread, const std::vector<NamedText>& attachments,
                                                   const Project& project, const std::string& about);

}  // namespace checkfail::bot
