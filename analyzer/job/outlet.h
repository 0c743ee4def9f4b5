#pragma once

#include <poll.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "input/descriptor.h"
#include "job/pseudo_terminal.h"

namespace checkfail {

// What a watched command writes to in place of one of checkfail's own outputs: a terminal if that is one, else a pipe.
// No call waits for the destination, so a stalled reader of one output does not hold up the other.
class Outlet {
 public:
  explicit Outlet(int destination);  // Throws Error.

  int command_end() const { return command_end_.get(); }
  void close_command_end() { command_end_.close(); }

  // Adds what to poll for before the next pump(). Gives the longest wait, in milliseconds, or -1 for none.
  int add_waits(std::vector<pollfd>& polled) const;

  // Passes on what the destination takes now. Appends what it read to `lines` a whole line at a time, so that two
  // outlets do not splice.
  void pump(std::string& lines);

  // The command has ended: all that it wrote is there to be read. It no longer has the terminal's modes and keys.
  void command_ended();

  // Whether the command has ended, and all that it wrote has been passed on.
  bool flushed() const { return reads_left_ == 0 && unwritten_.empty(); }

  // Whether every writer has closed it, or the destination's reader has, and nothing is left to pass on.
  bool closed() const { return !our_end_ && unwritten_.empty(); }

  // The unfinished last line, with a newline.
  std::string take_rest();

  // How much the destination refused, as a full disk does.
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
  int reads_left_ = -1;  // Of the command's own output, once it has ended.
  std::uint64_t lost_bytes_ = 0;
};

}  // namespace checkfail
