#pragma once

#include <poll.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "input/descriptor.h"
#include "job/pseudo_terminal.h"

namespace checkfail {

// Replaces checkfail's standard output or error for a watched command: a pseudo-terminal if the destination is a
// terminal, otherwise a pipe. No call blocks on the destination, so a stalled reader of one stream does not hold up the
// other.
class Outlet {
 public:
  explicit Outlet(int destination);  // Throws Error.

  int command_end() const { return command_end_.get(); }
  void close_command_end() { command_end_.close(); }

  // Adds what to poll for before the next pump(). Returns the poll timeout in milliseconds, or -1 for none.
  int add_waits(std::vector<pollfd>& polled) const;

  // Forwards as much as the destination accepts now. Appends what it read to `lines` in whole lines, so that two
  // outlets do not interleave within a line.
  void pump(std::string& lines);

  // Call when the command has exited, so all its output is ready to read. Stops syncing terminal modes and keys.
  void command_ended();

  // Whether the command has exited and all its output has been forwarded.
  bool flushed() const { return reads_left_ == 0 && unwritten_.empty(); }

  // Whether every writing process, or the destination's reader, has closed its end, and nothing is left to forward.
  bool closed() const { return !our_end_ && unwritten_.empty(); }

  // Returns the unfinished last line with a newline added; empty if there is none.
  std::string take_rest();

  // The number of bytes that could not be written, for example because the disk was full.
  std::uint64_t lost_bytes() const { return lost_bytes_; }

 private:
  bool syncs_terminal() const { return terminal_ && our_end_ && reads_left_ < 0; }
  std::string read_some();
  void write_some();

  int destination_;
  bool to_file_ = false;
  Descriptor our_end_;
  Descriptor command_end_;
  std::optional<PseudoTerminal> terminal_;
  std::string unwritten_;
  std::string unfinished_;
  int reads_left_ = -1;  // Reads left to drain the output; -1 while the command runs.
  std::uint64_t lost_bytes_ = 0;
};

}  // namespace checkfail
