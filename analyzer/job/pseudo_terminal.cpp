#include "job/pseudo_terminal.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "live/processes.h"

namespace checkfail {
namespace {

constexpr int without_waiting = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;

bool same_modes(const termios& a, const termios& b) {
  return a.c_iflag == b.c_iflag && a.c_oflag == b.c_oflag && a.c_lflag == b.c_lflag &&
         std::equal(std::begin(a.c_cc), std::end(a.c_cc), std::begin(b.c_cc));
}

// Linux lets one process at a time read a terminal, so even a zero-byte read fails while another reader is blocked.
bool has_blocked_reader(int master) {
  const Descriptor slave(ioctl(master, TIOCGPTPEER, without_waiting));
  char none = 0;
  return slave && read(slave.get(), &none, 0) < 0 && errno == EAGAIN;
}

}  // namespace

PseudoTerminal::PseudoTerminal(int real, int master)
    : real_(real), master_(master), root_(getpid()), group_(getpgrp()), controlling_(tcgetsid(real) >= 0) {
  // After su, /dev/tty is the only name that may be opened.
  const std::string path = controlling_ ? "/dev/tty" : "/proc/self/fd/" + std::to_string(real);
  keyboard_ = Descriptor(open(path.c_str(), without_waiting));
  tcgetattr(master, &first_modes_);
  job_modes_ = copied_modes_ = first_modes_;
  copy_window_size();
}

pollfd PseudoTerminal::waiting() const {
  return {keys_since_ ? -1 : keyboard_.get(), POLLIN, 0};
}

// Returns the job's foreground process group on the real terminal, or 0 while the job is in the background.
pid_t PseudoTerminal::foreground_group() const {
  const pid_t group = controlling_ ? terminal_group_of(root_) : group_;
  return group == group_ || descends_from(group, root_) ? group : 0;
}

// Returns whether the size changed.
bool PseudoTerminal::copy_window_size() const {
  winsize wanted{};
  winsize current{};
  if (ioctl(real_, TIOCGWINSZ, &wanted) != 0 || ioctl(master_, TIOCGWINSZ, &current) != 0) return false;
  return std::memcmp(&wanted, &current, sizeof wanted) != 0 && ioctl(master_, TIOCSWINSZ, &wanted) == 0;
}

void PseudoTerminal::copy_modes() {
  tcgetattr(master_, &job_modes_);
  if (same_modes(job_modes_, first_modes_) && same_modes(copied_modes_, first_modes_)) return;
  if (foreground_group() == 0) {
    copied_modes_ = first_modes_;  // The shell restored its own modes, so reapply the job's after `fg`.
  } else if (!same_modes(job_modes_, copied_modes_) && tcsetattr(real_, TCSANOW, &job_modes_) == 0) {
    copied_modes_ = job_modes_;
  }
}

bool PseudoTerminal::job_waits_for_keys() const {
  if (has_blocked_reader(master_)) return true;
  // A process blocked in poll() cannot be detected. But a program that turned off canonical mode here, and whose
  // standard input is not the keyboard, can get keys nowhere else. Readers of the real terminal get the first chance.
  const bool single_keys = (job_modes_.c_lflag & ICANON) == 0 && !same_modes(job_modes_, first_modes_);
  const char* name = ptsname(master_);
  return single_keys && Clock::now() - *keys_since_ >= sync_interval && name != nullptr && has_pager(root_, name);
}

void PseudoTerminal::copy_keys() {
  pollfd typed{keyboard_.get(), POLLIN, 0};
  if (poll(&typed, 1, 0) <= 0) return keys_since_.reset();
  if ((typed.revents & (POLLHUP | POLLERR)) != 0) return keyboard_.close();
  if (!keys_since_) keys_since_ = Clock::now();
  if (!job_waits_for_keys() || foreground_group() == 0) return;
  std::array<char, 1024> keys{};
  ssize_t count = read(keyboard_.get(), keys.data(), keys.size());
  if (count == 0) keys[count++] = static_cast<char>(job_modes_.c_cc[VEOF]);
  if (count > 0 && write(master_, keys.data(), static_cast<std::size_t>(count)) > 0) keys_since_.reset();
}

void PseudoTerminal::sync() {
  // The job got the real terminal's SIGWINCH before the pseudo-terminal was resized, so send another.
  if (copy_window_size()) {
    const pid_t group = foreground_group();
    kill(-(group != 0 ? group : group_), SIGWINCH);
  }
  copy_modes();
  copy_keys();
}

void PseudoTerminal::undo_newline_mapping(std::string& output) const {
  if ((job_modes_.c_oflag & OPOST) == 0 || (job_modes_.c_oflag & ONLCR) == 0) return;
  std::size_t kept = 0;
  for (std::size_t at = 0; at < output.size(); ++at) {
    if (output[at] != '\r' || output[at + 1] != '\n') output[kept++] = output[at];
  }
  output.resize(kept);
}

}  // namespace checkfail
