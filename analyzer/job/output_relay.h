#pragma once

#include <vector>

#include "input/descriptor.h"
#include "job/outlet.h"

namespace checkfail {

// The process that carries a command's output to checkfail's own, and a copy to the analysis. It stands apart, so
// that a stalled reader never delays a signal, and so that workers that outlive the command, or checkfail, keep their
// output. It ends when the last writer has closed.
class OutputRelay {
 public:
  // Starts the process, which takes `copy`, the pipe to the analysis. Every signal must be blocked. Throws Error.
  explicit OutputRelay(Pipe& copy);

  // In the command's process: puts the relay's pipes or terminals in place of standard output and error.
  void connect_command() const;

  // In checkfail, once the command has started.
  void close_command_ends() { outlets_.clear(); }

  // Has the window's size looked at now, and not at the next interval.
  void check_window() const;

  // Has what the command wrote passed on. descriptor() then becomes readable, and lost_output() has the answer.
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
