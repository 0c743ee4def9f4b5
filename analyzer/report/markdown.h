#pragma once

#include <string>
#include <string_view>

#include "model/diagnosis.h"

// Untrusted text must enter Markdown through these functions. Each redacts and escapes it, so that it cannot close a
// fence, mention anyone, refer to an issue, link or contain HTML.

namespace checkfail::markdown {

std::string code(std::string_view text);   // A code span, on one line.
std::string prose(std::string_view text);  // A sentence, on one line. Its own `code spans` are kept.

// A block, followed by an empty line. Each line is clipped to `max_line_bytes`, and then the whole to `longest`.
std::string fenced(std::string_view text, std::string_view language, std::size_t longest = 2000,
                   std::size_t max_line_bytes = 2000);

// The fix's text, warning and command, as paragraphs, with a note if the command was redacted.
std::string fix(const Fix& fix);

// Finished Markdown, collapsed under "Details".
std::string folded(const std::string& content);

// Finished Markdown of at most that size. It is cut between paragraphs, outside any block, and then says so.
std::string shortened(const std::string& text, std::size_t max_bytes);

}  // namespace checkfail::markdown
