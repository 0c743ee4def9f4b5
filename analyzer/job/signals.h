#pragma once

#include <sys/signalfd.h>

#include <csignal>
#include <vector>

#include "input/descriptor.h"

namespace checkfail {

// Ignores SIGPIPE, and stops ignoring SIGCHLD, which would hide children's exit statuses. Call it first in main().
void take_over_signals();

// Call in a new child: restores the signal dispositions and mask that checkfail was started with.
void restore_inherited_signals();

// True for SIGHUP, SIGINT, SIGQUIT and SIGTERM.
bool asks_to_end(int signal);

// True for SIGTSTP, SIGTTIN and SIGTTOU.
bool asks_to_suspend(int signal);

// Whether the signal is blocked and waiting to be read.
bool is_pending(int signal);

// Terminates or suspends this process with the signal's default action, even if it is blocked or ignored.
void raise_with_default_action(int signal);

// Delivers every catchable signal through a signalfd. They stay blocked in this process and in its forked children.
class SignalQueue {
 public:
  SignalQueue();  // Throws Error.

  // Readable when a signal has arrived.
  int descriptor() const { return signals_.get(); }

  // Returns the signals that have arrived, possibly none. Does not block.
  std::vector<signalfd_siginfo> take();

 private:
  Descriptor signals_;
};

}  // namespace checkfail
