#pragma once

#include <sys/signalfd.h>

#include <csignal>
#include <vector>

#include "input/descriptor.h"

namespace checkfail {

// Ignores SIGPIPE, and stops ignoring SIGCHLD, which would hide how children end. Call it first thing in main().
void take_over_signals();

// Gives a new child the dispositions and the mask that checkfail itself was started with.
void restore_inherited_signals();

// SIGHUP, SIGINT, SIGQUIT and SIGTERM.
bool asks_to_end(int signal);

// SIGTSTP, SIGTTIN and SIGTTOU.
bool asks_to_suspend(int signal);

// Whether the signal is blocked, and waits to be read.
bool is_pending(int signal);

// Ends or suspends this process as the signal does by default, even while it is blocked or ignored.
void raise_with_default_action(int signal);

// Every signal that can be caught, as input. They stay blocked in this process and in the children that it forks.
class SignalQueue {
 public:
  SignalQueue();  // Throws Error.

  // Readable when a signal has come.
  int descriptor() const { return signals_.get(); }

  // The signals that have come. It does not wait.
  std::vector<signalfd_siginfo> take();

 private:
  Descriptor signals_;
};

}  // namespace checkfail
