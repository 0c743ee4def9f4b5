#pragma once

#include "installation.h"
#include "python/distributions.h"

namespace probe {

// With the argument `modules`, only the files of those top-level modules' packages and of their dependencies are
// checked. The argument `folder` is the script's directory; by default, the working directory.
checkfail::Inventory read_inventory(const Request& request, const Installation& installation,
                                    const std::vector<InstalledDistribution>& all);

// Whether a directory on sys.path has the top-level module.
bool is_importable(const Installation& installation, const std::string& module);

}  // namespace probe
