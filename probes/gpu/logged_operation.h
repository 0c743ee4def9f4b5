#pragma once

#include "gpu/operation.h"
#include "protocol.h"

namespace probe {

// Reads the operation from the request's arguments: XLA's custom call, TensorFlow's message, or separate fields. They
// come from a log, so they are untrusted. Throws a `skipped` Verdict if they do not describe one completely.
Operation read_operation(const Request& request);

}  // namespace probe
