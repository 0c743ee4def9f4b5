#pragma once

#include <string>
#include <vector>

#include "gpu/loader.h"

// Changes to LD_LIBRARY_PATH that may fix a failure. Each records the whole new value as TOPIC.remedy, and the
// directory concerned as TOPIC.add or TOPIC.drop. They are guesses until checkfail has tried them.

namespace probe {

// Whether the first copy is found through LD_LIBRARY_PATH and shadows another.
bool is_shadowing(const std::vector<Copy>& copies);

// Suggests removing these files' directories.
void observe_dropping(const std::string& topic, const std::vector<Copy>& culprits);

// Suggests adding a standard install directory that contains the library, if there is one.
void observe_adding(const std::string& topic, const Loader& loader, const std::string& soname);

// Returns the library that a dynamic loader error reports as missing; empty for any other error.
std::string missing_name(const std::string& error);

}  // namespace probe
