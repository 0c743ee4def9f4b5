#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

namespace checkfail {

struct Job {
  pid_t pid;
  // Waits for the command's end, and gives its status as a shell would: 128 and more for a signal.
  std::function<int()> status;
};

// Runs a command with its input, output and signals passed through. `analyse` runs in a child process, with a copy
// of the output as its standard input; nothing that befalls it reaches the command. Gives the command's exit status,
// or dies of the signal that the command died of; 1 in place of 0 if the output could not be written.
// Call it before any thread is started. Throws Error if the command was not started.
int supervise(const std::vector<std::string>& command, const std::function<void(const Job&)>& analyse);

}  // namespace checkfail
