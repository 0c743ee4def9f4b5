#pragma once

#include "history/resolution.h"
#include "text/json.h"

namespace checkfail::history {

// Reads one issue of `checkfail-bot export`, `gh issue list --json` or a tracker's REST API. Missing fields are empty.
IssueHistory history_of(const Json& issue);

}  // namespace checkfail::history
