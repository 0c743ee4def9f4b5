#include "job/signal_relay.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <span>
#include <string>

#include "live/processes.h"
#include "model/error.h"

namespace checkfail {
namespace {

// A request from checkfail to the witness process, which replies with one byte.
struct WitnessRequest {
  int signal = 0;       // Reply whether this signal arrived.
  int patience_ms = 0;  // How long to wait for it.
  pid_t suspended = 0;  // Until the next request, continue checkfail as soon as this process is not stopped.
};

[[noreturn]] void be_witness(int line) {
  prctl(PR_SET_NAME, "signal-witness");  // So that `pkill checkfail` does not look like a signal to the group.
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) close(standard);
  const pid_t parent = getppid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // No EOF would come: checkfail's other children also hold the socket.
  for (WitnessRequest request; read(line, &request, sizeof request) == sizeof request;) {
    sigset_t asked;
    sigemptyset(&asked);
    sigaddset(&asked, request.signal);
    const timespec patience{0, request.patience_ms * 1'000'000L};
    const bool got = sigtimedwait(&asked, nullptr, &patience) == request.signal;
    if (send(line, &got, 1, MSG_NOSIGNAL) != 1) break;

    constexpr int check_every_ms = 50;
    for (pollfd next{line, POLLIN, 0}; request.suspended != 0 && poll(&next, 1, check_every_ms) == 0;) {
      if (!is_stopped(request.suspended)) kill(parent, SIGCONT);
    }
  }
  _exit(0);
}

bool ask_witness(int line, const WitnessRequest& request) {
  bool got = false;
  return send(line, &request, sizeof request, MSG_NOSIGNAL) == sizeof request && read(line, &got, 1) == 1 && got;
}

// SIGCONT and the stop signals discard each other while pending, in the witness too. It then cannot tell that the
// earlier one went to the group, and only the later one still matters.
bool is_superseded(int signal, std::span<const signalfd_siginfo> later) {
  const auto came_later = [&](int other) {
    return is_pending(other) ||
           std::ranges::count(later, static_cast<unsigned>(other), &signalfd_siginfo::ssi_signo) > 0;
  };
  if (signal == SIGCONT) return came_later(SIGTSTP) || came_later(SIGTTIN) || came_later(SIGTTOU);
  return asks_to_suspend(signal) && came_later(SIGCONT);
}

}  // namespace

SignalRelay::SignalRelay() {
  auto [ours, theirs] = make_socket_pair();
  witness_ = fork();
  if (witness_ < 0) throw Error(std::string("cannot start a process: ") + std::strerror(errno));
  if (witness_ == 0) {
    ours.close();
    be_witness(theirs.get());
  }
  witness_line_ = std::move(ours);
}

SignalRelay::~SignalRelay() {
  kill(witness_, SIGKILL);
  waitpid(witness_, nullptr, 0);
}

bool SignalRelay::witness_got(int signal, bool patient) const {
  // The group was stopped, and checkfail alone was continued.
  if (is_stopped(witness_)) {
    kill(witness_, SIGCONT);
    ask_witness(witness_line_.get(), {.signal = SIGCONT});
  }
  constexpr int patience_ms = 50;  // A scheduler signals the processes one by one.
  return ask_witness(witness_line_.get(), {.signal = signal, .patience_ms = patient ? patience_ms : 0});
}

void SignalRelay::relay(const std::vector<signalfd_siginfo>& signals, pid_t command) const {
  bool patient = true;  // Wait only once for each batch.
  for (const signalfd_siginfo& info : signals) {
    const auto signal = static_cast<int>(info.ssi_signo);
    const bool about_own_child = signal == SIGCHLD && info.ssi_code > 0;
    if (about_own_child || static_cast<pid_t>(info.ssi_pid) == witness_) continue;
    const bool to_group = witness_got(signal, std::exchange(patient, false));
    const pid_t group = getpgid(command);
    if (to_group && group == getpgrp()) continue;
    if (is_superseded(signal, std::span(&info + 1, signals.data() + signals.size()))) continue;

    if (to_group && group == command) {
      kill(-group, signal);  // The command has made a group of its own, as timeout(1) does.
    } else if (info.ssi_code == SI_QUEUE) {
      sigval value{};
      std::memcpy(&value, &info.ssi_ptr, sizeof value);
      sigqueue(command, signal, value);
    } else {
      kill(command, signal);
    }
  }
}

void SignalRelay::suspend_with(pid_t command, int signal) const {
  if (!is_stopped(witness_)) ask_witness(witness_line_.get(), {.suspended = command});
  // Raising a stop signal would discard a SIGCONT that has arrived meanwhile.
  if (!is_pending(SIGCONT)) raise_with_default_action(signal);
  if (!is_stopped(witness_)) ask_witness(witness_line_.get(), {});
}

}  // namespace checkfail
