#pragma once

#include <string>

#include "model/probe.h"
#include "probing/launch/child.h"

// Runs probes in another environment through a command prefix such as `docker exec -i NAME` or `ssh HOST`. Everything
// is sent on a remote shell's standard input, so no prefix can mangle an argument, and nothing needs to be installed.

namespace checkfail {

// Returns the environment behind the prefix. Throws Error if no shell responds there.
Environment find_environment_via(const std::string& prefix, const std::string& python, const std::string& program);

// Runs the child behind the prefix, from a temporary copy of its program. The result is the child's own, without what a
// login printed. It is `disconnected` if the prefix ended before the child did, or never reached a shell.
ChildResult run_child_via(const std::string& prefix, const ChildRequest& request);

}  // namespace checkfail
