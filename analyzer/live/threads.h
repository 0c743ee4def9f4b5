#pragma once

#include <vector>

#include "live/access.h"
#include "model/stacks.h"

namespace checkfail {

struct KernelThread {
  ThreadSample sample;        // Without frames.
  std::int64_t inner_id = 0;  // Its id as the process itself sees it, which differs in a container.
};

// Returns what /proc says of each thread, the main one first.
std::vector<KernelThread> kernel_threads(pid_t pid, const ProcessAccess& access);

}  // namespace checkfail
