#pragma once

#include <string>
#include <string_view>

#include "model/diagnosis.h"

// The only ways for untrusted text into Markdown. Each redacts it and keeps it text: it cannot close a fence, mention
// anyone, refer to an issue, link or hold HTML.

namespace checkfail::markdown {

std::string code(std::string_view text);   // A code span, on one line.
std::string prose(std::string_view text);  // A sentence, on one line. Its own `code spans` are kept.

// A block, followed by an empty line. Each line is clipped to `max_line_bytes`, and then the whole to `longest`.
std::string fenced(std::string_view text, std::string_view language, std::size_t longest = 2000,
                   std::size_t max_line_bytes = 2000);

// Its text, warning and command, as paragraphs. It says so if redaction left a gap in the command.
std::string fix(const Fix& fix);

// Finished Markdown, folded away under "Details".
std::string folded(const std::string& content);

}  // namespace checkfail::markdown
