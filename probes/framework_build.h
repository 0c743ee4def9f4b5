#pragma once

#include <string>

#include "installation.h"

namespace probe {

// Returns the CUDA release that the framework was built for; empty if its files do not record it, or several CUDA
// frameworks are installed.
std::string built_for_cuda(const Request& request, const Installation& installation);

}  // namespace probe
