#pragma once

#include <deque>
#include <string>
#include <vector>

#include "model/stacks.h"
#include "rulebook/context.h"

// Arranges samples by process and thread, and says what each thread did between them.

namespace checkfail {

struct ThreadHistory {
  const ThreadSample* last = nullptr;
  std::vector<Frame> frames;  // Without those that a forked worker inherited.
  const Frame* own_frame() const { return own < frames.size() ? &frames[own] : nullptr; }
  std::size_t own = 0;  // The index of the user's innermost frame.

  bool same_stack = true;
  bool busy = false;  // It used the CPU, or moved much data.
  bool woke = false;
  bool polls = false;      // It stayed in a loop that only waits for a condition.
  bool wants_gil = false;  // It woke as often as a thread does that waits for the GIL.
  bool keeps_gil = true;
  bool stopped = true;
  std::string role;                // The `stack-frame` kind of the call that the user's line made.
  std::string operation;           // The function of that call.
  std::vector<std::string> roles;  // Those of all its frames.

  bool has_role(std::string_view name) const;
  bool moves() const { return !same_stack || busy || woke; }
};

struct ProcessHistory {
  const ProcessSample* last = nullptr;
  std::int64_t milliseconds = 0;
  bool fresh = false;                  // It began after the first sample.
  std::vector<ThreadHistory> threads;  // Never empty. The main thread is first.
  std::optional<int> rank;             // The sample's, unless it is only inherited from a launcher.
  const ProcessHistory* parent = nullptr;
  std::vector<const ProcessHistory*> children;

  const ThreadHistory& main() const { return threads[0]; }
  bool is_python() const { return !main().frames.empty() || main().last->changing || !last->unread.empty(); }
};

// The result points into `samples`, and leaves out the processes that ended before the last sample.
std::deque<ProcessHistory> histories_of(const std::vector<ProcessSample>& samples, const Context& rules);

// Returns the frame's value in the table `stack-frame`; empty if it has none.
std::string role_of(const Frame& frame, const Context& rules);

}  // namespace checkfail
