#include "job/output_relay.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "job/feed.h"
#include "model/error.h"

namespace checkfail {
namespace {

// A standard descriptor that was closed when checkfail started holds a close-on-exec placeholder.
bool is_inherited(int descriptor) {
  return fcntl(descriptor, F_GETFD) == 0;
}

bool outputs_are_one_file() {
  struct stat out {};
  struct stat err {};
  return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 && out.st_dev == err.st_dev &&
         out.st_ino == err.st_ino;
}

// A byte on `line` only wakes the loop. EOF on it means that the command has exited, or that checkfail was killed.
[[noreturn]] void relay_output(std::vector<Outlet>& outlets, Feed analysis, Descriptor line) {
  bool running = true;
  while (line || !analysis.closed() || !std::ranges::all_of(outlets, &Outlet::closed)) {
    std::vector<pollfd> polled{{running ? line.get() : -1, POLLIN, 0}, analysis.waiting()};
    int timeout = -1;
    for (const Outlet& outlet : outlets) {
      const int longest = outlet.add_waits(polled);
      if (longest >= 0 && (timeout < 0 || longest < timeout)) timeout = longest;
    }
    poll(polled.data(), polled.size(), timeout);
    if (char byte = 0; polled[0].revents != 0 && read(line.get(), &byte, 1) <= 0) {
      running = false;
      for (Outlet& outlet : outlets) outlet.command_ended();
    }

    std::string lines;
    for (Outlet& outlet : outlets) outlet.pump(lines);
    analysis.offer(lines);
    if (running || !line || !std::ranges::all_of(outlets, &Outlet::flushed)) continue;

    for (Outlet& outlet : outlets) analysis.offer(outlet.take_rest());
    analysis.finish();
    const bool lost = std::ranges::any_of(outlets, [](const Outlet& outlet) { return outlet.lost_bytes() > 0; });
    send(line.get(), &lost, 1, MSG_NOSIGNAL);
    line.close();
  }
  _exit(0);
}

}  // namespace

OutputRelay::OutputRelay(Pipe& copy) {
  if (is_inherited(STDOUT_FILENO)) out_ = outlets_.emplace_back(STDOUT_FILENO).command_end();
  // One outlet serves both if they are the same file, which keeps their order.
  if (is_inherited(STDERR_FILENO))
    err_ = out_ >= 0 && outputs_are_one_file() ? out_ : outlets_.emplace_back(STDERR_FILENO).command_end();

  auto [ours, theirs] = make_socket_pair();
  const pid_t relay = fork();
  if (relay < 0) throw Error(std::string("cannot start a process: ") + std::strerror(errno));
  if (relay == 0) {
    // Outside the job's session it is never stopped or killed with the job, and may use the terminal at any time.
    setsid();
    close(STDIN_FILENO);
    ours.close();
    copy.read.close();
    for (Outlet& outlet : outlets_) outlet.close_command_end();
    relay_output(outlets_, Feed(std::move(copy.write)), std::move(theirs));
  }
  copy.write.close();
  line_ = std::move(ours);
}

void OutputRelay::connect_command() const {
  if (out_ >= 0) dup2(out_, STDOUT_FILENO);
  if (err_ >= 0) dup2(err_, STDERR_FILENO);
}

void OutputRelay::check_window() const {
  send(line_.get(), "w", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void OutputRelay::command_ended() const {
  shutdown(line_.get(), SHUT_WR);
}

bool OutputRelay::lost_output() const {
  bool lost = false;
  return read(line_.get(), &lost, 1) != 1 || lost;
}

}  // namespace checkfail
