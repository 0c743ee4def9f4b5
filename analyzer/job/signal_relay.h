#pragma once

#include <sys/types.h>

#include <vector>

#include "input/descriptor.h"
#include "job/signals.h"

namespace checkfail {

// Forwards to a command the signals that were sent only to checkfail. A signal sent to the whole process group (by a
// terminal, `kill 0` or a scheduler) has already reached the command. A witness process in the same group distinguishes
// the two: it receives only the group's signals.
class SignalRelay {
 public:
  SignalRelay();  // Starts the witness, which needs every signal to be blocked. Throws Error.
  ~SignalRelay();
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;

  // Forwards the signals that the command has not already received.
  void relay(const std::vector<signalfd_siginfo>& signals, pid_t command) const;

  // Suspends checkfail with the signal that suspended the command, so that the shell sees the job as stopped. Returns
  // when either process is continued.
  void suspend_with(pid_t command, int signal) const;

 private:
  bool witness_got(int signal, bool patient) const;

  Descriptor witness_line_;
  pid_t witness_ = -1;
};

}  // namespace checkfail
