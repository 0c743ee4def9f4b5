#pragma once

#include <poll.h>
#include <sys/types.h>
#include <termios.h>

#include <chrono>
#include <optional>
#include <string>

#include "input/descriptor.h"

namespace checkfail {

// Keeps the pseudo-terminal that a job writes to in sync with the real terminal behind it.
//
// The job keeps the real terminal as its standard input and /dev/tty, so most programs never notice the
// pseudo-terminal. Two kinds do. curses sets the terminal modes through its output and reads keys from its input, so
// the modes must be copied to the real terminal and the keys left alone. less and more set the modes and also read keys
// through standard error, so the keys must be forwarded too. Keys that no process is waiting for on the pseudo-terminal
// stay unread, as the shell's type-ahead.
class PseudoTerminal {
 public:
  // Nothing signals a change of modes, so call sync() this often.
  static constexpr std::chrono::milliseconds sync_interval{50};

  // Call it in the process that the job will descend from. `master` has the modes of `real`, and is not owned.
  PseudoTerminal(int real, int master);

  // Returns what to poll for, so that sync() can be called as soon as a key is pressed.
  pollfd waiting() const;

  // Copies the job's modes to the real terminal, and the window size and any awaited keys to the pseudo-terminal.
  void sync();

  // Removes the carriage returns that the pseudo-terminal added, since the real one adds them again.
  void undo_newline_mapping(std::string& output) const;

 private:
  using Clock = std::chrono::steady_clock;

  pid_t foreground_group() const;
  bool copy_window_size() const;
  void copy_modes();
  bool job_waits_for_keys() const;
  void copy_keys();

  int real_;
  int master_;
  pid_t root_;
  pid_t group_;
  bool controlling_;     // Whether job control applies to the real terminal.
  Descriptor keyboard_;  // The real terminal, opened again so that it can be read without blocking.
  termios first_modes_{};
  termios job_modes_{};
  termios copied_modes_{};
  std::optional<Clock::time_point> keys_since_;  // Set while there are keys that nobody has read.
};

}  // namespace checkfail
