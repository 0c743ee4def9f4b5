#pragma once

#include <vector>

#include "python/distributions.h"

// Compares what distributions say that they installed with what is on the disk.

namespace probe {

// The recorded files that are missing, empty or cut short.
std::vector<std::string> files_gone(const InstalledDistribution& distribution);

// One for each pair of distributions that recorded different contents under one path.
std::vector<checkfail::Overlap> find_overlaps(const std::vector<InstalledDistribution>& all,
                                              const checkfail::Inventory& inventory);

}  // namespace probe
