#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "model/probe.h"

namespace checkfail {

struct ChildRequest {
  std::vector<std::string> command;  // The first word is a path.
  VariableChanges environment;
  std::chrono::milliseconds time_limit{};
  std::string input;
  std::size_t max_channel_bytes = 1UL << 20U;
  std::chrono::milliseconds grace{};  // How long it gets, after SIGTERM at the time limit, to end work of its own.
};

struct ChildResult {
  enum class End { exited, signalled, timed_out, not_started };

  End end = End::not_started;
  int code = 0;         // The exit status, the signal, or errno.
  std::string channel;  // What it wrote on descriptor 3.
  std::string output;   // The end of what it wrote on standard output and error.
};

// Runs a child in a process group of its own, which is killed at the time limit and when the child ends.
// A child that cannot be killed, as one stuck in a driver, is abandoned.
ChildResult run_child(const ChildRequest& request);

}  // namespace checkfail
