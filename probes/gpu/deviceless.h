#pragma once

#include "gpu/operation.h"
#include "protocol.h"

namespace probe {

// Asks cuDNN what it has for the operation on the GPU that the request describes, and where it has nothing, finds the
// smallest change that it accepts. Observes `deviceless.*`. It runs in a child process, which has an inert driver, and
// so must be called before this one loads CUDA.
Verdict replay_without_device(const Request& request, const Operation& operation);

}  // namespace probe
