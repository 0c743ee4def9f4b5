#pragma once

#include <map>
#include <string>

#include "protocol.h"

namespace probe {

using Probe = Verdict (*)(const Request&);
using Probes = std::map<std::string, Probe>;  // By id.

// A probe that needs CUDA's headers is null in a build without them.
#ifdef CHECKFAIL_GPU_PROBES
#define NEEDS_CUDA_HEADERS(function) function
#else
#define NEEDS_CUDA_HEADERS(function) nullptr
#endif

Verdict host(const Request& request);

// Not used by the rules: it reports which directories the interpreter imports installed code from.
Verdict interpreter(const Request& request);

}  // namespace probe
