#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bot/answer/project.h"
#include "bot/answer/report_texts.h"

namespace checkfail::bot {

// A comment that the bot no longer updates may still quote text that the reporter has since edited out, such as a
// secret that redaction missed. Returns a replacement comment, or nullopt if no such word is quoted. The replacement
// covers the same replies as the original, not those posted after the bot stopped responding.
std::optional<std::string> without_retracted_words(const Thread& thread, const std::vector<NamedText>& attachments,
                                                   const Project& project, const std::string& about);

}  // namespace checkfail::bot
