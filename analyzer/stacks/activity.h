#pragma once

#include "stacks/history.h"

namespace checkfail {

// What a process does, together with the threads and processes that it waits for.
struct Activity {
  enum class State {
    working,
    serving,  // It waits for requests.
    quiet,    // It does nothing, and nothing shows whether it should.
    stuck,
  };
  State state = State::quiet;
  const ProcessHistory* process = nullptr;  // Where the chain of waits ends.
  const ThreadHistory* thread = nullptr;
  std::string wait;
};

Activity activity_of(const ProcessHistory& process, const Context& rules);

// The same for several: one that works or serves outranks one that is stuck.
Activity activity_of(const std::vector<const ProcessHistory*>& processes, const Context& rules);

// Returns the collective that the process stayed in; empty if there is none.
std::string collective_of(const ProcessHistory& process, const Context& rules);

}  // namespace checkfail
