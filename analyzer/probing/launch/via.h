#pragma once

#include <string>

#include "model/probe.h"
#include "probing/launch/child.h"

// Reaching another environment through a prefix such as `docker exec -i NAME` or `ssh HOST`. All goes through the
// standard input of a shell there, so no prefix can mangle an argument, and nothing needs to be installed.

namespace checkfail {

// The environment behind the prefix. Throws Error if no shell answers there.
Environment find_environment_via(const std::string& prefix, const std::string& python, const std::string& program);

// The same child, run there from a temporary copy of its program.
ChildRequest carried_via(const std::string& prefix, const ChildRequest& request);

}  // namespace checkfail
