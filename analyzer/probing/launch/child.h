#pragma once

#include <atomic>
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
  std::chrono::milliseconds grace{};             // Time to clean up after the SIGTERM at the time limit.
  bool output_to_channel = false;                // Its standard output, but not its standard error.
  const std::atomic<bool>* cancelled = nullptr;  // Optional. Once it is true, the time is up.
};

struct ChildResult {
  enum class End { exited, signalled, timed_out, not_started, disconnected };  // Only run_child_via() is disconnected.

  End end = End::not_started;
  int code = 0;         // The exit status, the signal, or errno.
  std::string channel;  // What it wrote on descriptor 3.
  std::string output;   // The tail of its standard output and error.
};

// Runs a child in its own process group, which is killed at the time limit or when the child exits. A child that cannot
// be killed, such as one stuck in a driver, is abandoned.
ChildResult run_child(const ChildRequest& request);

}  // namespace checkfail
