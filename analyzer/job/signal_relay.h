#pragma once

#include <sys/types.h>

#include <vector>

#include "input/descriptor.h"
#include "job/signals.h"

namespace checkfail {

// Passes on to a command the signals that were sent to checkfail alone. One sent to the whole group (by a terminal,
// `kill 0` or a scheduler) has reached the command already. A witness process in the same group tells which is which.
class SignalRelay {
 public:
  SignalRelay();  // Starts the witness, which needs every signal to be blocked. Throws Error.
  ~SignalRelay();
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;

  // Passes on those of the signals that the command has not got.
  void relay(const std::vector<signalfd_siginfo>& signals, pid_t command) const;

  // Suspends checkfail by the signal that suspended the command, so that the shell sees the job as stopped.
  // Returns when either of them is continued.
  void suspend_with(pid_t command, int signal) const;

 private:
  bool witness_got(int signal, bool patient) const;

  Descriptor witness_line_;
  pid_t witness_ = -1;
};

}  // namespace checkfail
