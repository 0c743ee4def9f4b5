#pragma once

#include <atomic>
#include <chrono>
#include <string>
#include <vector>

#include "text/json.h"

// The tools of `checkfail mcp`. Each is one run of checkfail itself, so a crash or a hang of it leaves the server up.

namespace checkfail::mcp {

// Whatever names a program to run or rules to trust is set by the user who starts the server, and never by a call.
struct Settings {
  std::string program;                   // checkfail's own path.
  std::vector<std::string> rule_flags;   // For every call.
  std::vector<std::string> probe_flags;  // For those that probe: the environment and the time limit.
  std::chrono::seconds probing_time{};   // The longest that they can take in all.
};

OrderedJson tool_list();
bool has_tool(const std::string& name);

// Returns the call's result. Bad arguments and failures are results too, with `isError`, so that a model can read them.
OrderedJson call_tool(const std::string& name, const Json& arguments, const Settings& settings,
                      const std::atomic<bool>& cancelled);

}  // namespace checkfail::mcp
