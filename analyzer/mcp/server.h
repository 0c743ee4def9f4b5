#pragma once

#include <string>

#include "mcp/tools.h"

namespace checkfail::mcp {

// Serves the Model Context Protocol on standard input and output, one JSON-RPC message a line. It speaks the revision
// 2026-07-28, in which each request stands alone, and those before it, which begin with `initialize`.
// Returns when the input has ended and every call is answered.
void serve(const Settings& settings, const std::string& version);

}  // namespace checkfail::mcp
