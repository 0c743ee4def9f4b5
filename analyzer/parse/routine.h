#pragma once

#include <string_view>

namespace checkfail {

// What ordinary lines look like, whichever program or person wrote them.

// A step of work: a training iteration, a progress bar, a served request.
bool is_progress(std::string_view body);

// A program's word that all its work is done, and went well.
bool is_finish(std::string_view body);

// A program's word that it caught an error and goes on.
bool announces_recovery(std::string_view body);

// A person's words, or a shell's prompt.
bool is_prose(std::string_view text);
bool is_prompt(std::string_view text);

// A line of source code, as tracebacks quote them.
bool is_source_code(std::string_view body);

}  // namespace checkfail
