#pragma once

#include <string>
#include <vector>

#include "gpu/operation.h"

namespace probe {

struct Variation {
  std::string kind;  // layout, channels, unfused, batch or type. Of two changes, the later one's.
  std::string text;  // "use float16".
  Operation operation;
};

// Returns changes that could make cuDNN accept the operation, smallest first: those that keep the result, then a
// smaller batch, then another data type, and then pairs of them.
std::vector<Variation> variations_of(const Operation& operation);

}  // namespace probe
