#pragma once

#include <string>
#include <string_view>

#include "model/event.h"
#include "rulebook/context.h"

// Whose code a frame is.

namespace checkfail {

// Judges a Python file by its path. A project's own rules come before the built-in ones. What no rule knows is the
// project's if it looks like a script or a notebook's cell, and otherwise unknown.
CodeOwner owner_of(std::string_view file, const Context& context);

// Returns the frame that answers for an exception: the innermost one, leaving out the standard library, debuggers and
// hooks such as __getattr__, which only report their caller's mistake. Null if there is none.
const Frame* responsible_frame(const Event& event, const Context& context);

// Whether the file is the user's project, or an application or plug-in that the user runs, rather than a library.
bool is_program_code(std::string_view file, const Context& context);

}  // namespace checkfail
