#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/stacks.h"

namespace checkfail {

// Reads one rank's dump of PyTorch's flight recorder. Returns nullopt if the JSON is something else.
std::optional<RecorderDump> read_recorder_dump(std::string_view json);

// Compares the ranks at the oldest collective that one of them has not finished. Returns nullopt if there is none.
std::optional<Stall> stall_in_recordings(const std::vector<RecorderDump>& dumps);

}  // namespace checkfail
