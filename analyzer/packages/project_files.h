#pragma once

#include <string>

#include "packages/installers.h"

// A lock file or pyproject.toml can undo a fix at the next sync.

namespace checkfail {

// Says which file would undo the step, and how to keep the change; empty if none would.
std::string project_warning(const InstallStep& step, const Inventory& inventory, const LookUp& look_up);

// The directory of the uv project whose environment this is, if the step would last only until the next `uv run`, and
// the lock file describes what is installed. Otherwise empty.
std::string uv_project_to_change(const InstallStep& step, const Inventory& inventory);

}  // namespace checkfail
