#pragma once

#include <string>

#include "bot/options.h"
#include "bot/shutdown.h"
#include "bot/tracker/tracker.h"

// Each command throws Error on failure.

namespace checkfail::bot {

// Returns after SIGINT or SIGTERM.
void serve(Tracker& tracker, const Options& options, Shutdown& shutdown);

void export_issues(Tracker& tracker, const std::string& repository, const Options& options);

}  // namespace checkfail::bot
