#include "job/outlet.h"

#include <fcntl.h>
#include <pty.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <climits>

#include "job/feed.h"

namespace checkfail {
namespace {

constexpr std::size_t read_size = 65536;

// Returns the prefix that a writable pipe accepts atomically and without blocking. It ends at a newline if possible, so
// that lines stay whole when other jobs write to the same pipe.
std::string_view next_atomic_write(std::string_view bytes) {
  if (bytes.size() <= PIPE_BUF) return bytes;
  const std::size_t newline = bytes.rfind('\n', PIPE_BUF - 1);
  return bytes.substr(0, newline == std::string_view::npos ? PIPE_BUF : newline + 1);
}

}  // namespace

Outlet::Outlet(int destination) : destination_(destination) {
  struct stat status {};
  to_file_ = fstat(destination, &status) == 0 && S_ISREG(status.st_mode);
  termios modes{};
  int ours = -1;
  int theirs = -1;
  if (tcgetattr(destination, &modes) == 0 && openpty(&ours, &theirs, nullptr, &modes, nullptr) == 0) {
    our_end_ = Descriptor(ours);
    command_end_ = Descriptor(theirs);
    for (const int end : {ours, theirs}) fcntl(end, F_SETFD, FD_CLOEXEC);
    terminal_.emplace(destination, ours);
  } else {
    Pipe pipe = make_pipe();
    our_end_ = std::move(pipe.read);
    command_end_ = std::move(pipe.write);
  }
  fcntl(our_end_.get(), F_SETFL, O_NONBLOCK);
}

int Outlet::add_waits(std::vector<pollfd>& polled) const {
  polled.push_back(unwritten_.empty() ? pollfd{our_end_.get(), POLLIN, 0} : pollfd{destination_, POLLOUT, 0});
  if (reads_left_ > 0 && unwritten_.empty()) return 0;  // An empty pipe now means that everything was read.
  if (!syncs_terminal()) return -1;
  polled.push_back(terminal_->waiting());
  return static_cast<int>(PseudoTerminal::sync_interval.count());
}

void Outlet::command_ended() {
  if (syncs_terminal()) terminal_->sync();
  // Bounded, because workers can outlive the command and keep writing.
  constexpr int max_last_reads = 64;
  reads_left_ = max_last_reads;
}

std::string Outlet::read_some() {
  std::string bytes;
  std::array<char, read_size> buffer;
  // A terminal's "\r\n" is not split between two calls.
  do {
    const ssize_t count = read(our_end_.get(), buffer.data(), buffer.size());
    if (count <= 0) {
      if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
        if (syncs_terminal()) terminal_->sync();  // A pager restores the modes just before it exits.
        our_end_.close();
      }
      break;
    }
    bytes.append(buffer.data(), static_cast<std::size_t>(count));
  } while (terminal_ && bytes.back() == '\r' && bytes.size() < read_size);
  return bytes;
}

void Outlet::write_some() {
  std::string_view rest = unwritten_;
  for (pollfd ready{destination_, POLLOUT, 0}; !rest.empty() && poll(&ready, 1, 0) > 0;) {
    const std::string_view part = to_file_ ? rest : next_atomic_write(rest);
    const ssize_t count = write(destination_, part.data(), part.size());
    if (count >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(count));
      continue;
    }
    if (errno == EAGAIN || errno == EINTR) break;
    if (errno == EPIPE) {
      our_end_.close();  // The command then gets the SIGPIPE that it would get without checkfail.
    } else {
      // A pipe cannot forward this error, and closing it would kill a job that could survive a full disk.
      if (lost_bytes_ == 0) report_lost_output(errno);
      lost_bytes_ += rest.size();
    }
    rest = {};
  }
  unwritten_.erase(0, unwritten_.size() - rest.size());
}

void Outlet::pump(std::string& lines) {
  const bool reading = unwritten_.empty();
  if (reading && our_end_) unwritten_ = read_some();
  if (syncs_terminal()) terminal_->sync();
  if (reading) {
    if (reads_left_ > 0) reads_left_ = unwritten_.empty() ? 0 : reads_left_ - 1;
    if (terminal_) terminal_->undo_newline_mapping(unwritten_);
    unfinished_ += unwritten_;
    const std::size_t whole = unfinished_.rfind('\n') + 1;
    lines.append(unfinished_, 0, whole);
    unfinished_.erase(0, whole);
    // A progress bar or binary data may never contain a newline.
    if (unfinished_.size() > read_size) lines += take_rest();
  }
  write_some();
}

std::string Outlet::take_rest() {
  if (!unfinished_.empty() && unfinished_.back() != '\n') unfinished_ += '\n';
  return std::exchange(unfinished_, "");
}

}  // namespace checkfail
