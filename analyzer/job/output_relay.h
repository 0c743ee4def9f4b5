#pragma once

#include <vector>

#include "input/descriptor.h"
#include "job/outlet.h"

namespace checkfail {

// The process that forwards a command's output to checkfail's own, and a copy to the analysis. It is a separate process
// so that a stalled reader never delays a signal, and so that workers that outlive the command, or checkfail, can still
// write. It exits when the last writing process has closed its end.
class OutputRelay {
 public:
  // Starts the process, which takes `copy`, the pipe to the analysis. Every signal must be blocked. Throws Error.
  explicit OutputRelay(Pipe& copy);

  // Call in the command's process: redirects standard output and error to the relay's pipes or terminals.
  void connect_command() const;

  // Call in checkfail, once the command has started.
  void close_command_ends() { outlets_.clear(); }

  // Makes the relay check the window size now instead of at the next interval.
  void check_window() const;

  // Makes the relay flush the command's output. When it is done, descriptor() becomes readable, and lost_output()
  // returns whether any output was lost.
  void command_ended() const;
  int descriptor() const { return line_.get(); }
  bool lost_output() const;

 private:
  std::vector<Outlet> outlets_;
  int out_ = -1;  // The command's ends; -1 for an output that is closed.
  int err_ = -1;
  Descriptor line_;
};

}  // namespace checkfail
