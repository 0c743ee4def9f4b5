#pragma once

#include "installation.h"
#include "packages/metadata/inventory.h"

// What the user's own directory has to do with the installed packages.

namespace probe {

// The lock files and lists of requirements of the environment's project, and of the one that the working directory is
// in.
std::vector<checkfail::ProjectFile> read_project_files(const checkfail::Inventory& inventory);

// The files in `folder` that Python would import in place of a standard or installed module, by that module's name.
std::map<std::string, std::string> find_hiding_files(const std::string& folder, const Installation& installation,
                                                     const checkfail::Inventory& inventory);

}  // namespace probe
