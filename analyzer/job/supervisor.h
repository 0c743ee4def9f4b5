#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "input/descriptor.h"

namespace checkfail {

struct Job {
  pid_t pid;
  // Waits for the command to exit, and returns its status as a shell would: 128 + N for signal N.
  std::function<int()> status;
  Descriptor* ancestor = nullptr;  // For a ProcessAccess to take.
};

// Runs a command with its input, output and signals passed through. `analyse` runs in a child process, with a copy of
// the output as its standard input; a failure there does not affect the command. Returns the command's exit status (1
// instead of 0 if the output could not be written), or dies of the signal that killed the command. Call it before any
// thread is started. If the command failed and `analyse` returns true, a `retry_status` other than 0 is returned
// instead. Throws Error if the command was not started.
int supervise(const std::vector<std::string>& command, const std::function<bool(const Job&)>& analyse,
              int retry_status = 0);

}  // namespace checkfail
