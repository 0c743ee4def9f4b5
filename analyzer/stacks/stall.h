#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/stacks.h"
#include "rulebook/context.h"

namespace checkfail {

struct JobState {
  std::optional<Stall> stall;
  std::string activity;  // Without a stall, what the job does: "the job is working".
  std::vector<std::string> notes;
};

// Tells a stuck job from a working one, and finds the thread that the others wait for.
JobState state_of(const std::vector<ProcessSample>& samples, const Context& rules);

}  // namespace checkfail
