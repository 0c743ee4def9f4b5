#include "job/signals.h"

#include <cerrno>
#include <cstring>
#include <string>

#include "model/error.h"

namespace checkfail {
namespace {

struct InheritedSignals {
  sighandler_t on_pipe = SIG_DFL;
  sighandler_t on_child = SIG_DFL;
  sigset_t mask{};
} inherited;

}  // namespace

void take_over_signals() {
  inherited.on_pipe = std::signal(SIGPIPE, SIG_IGN);
  inherited.on_child = std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_SETMASK, nullptr, &inherited.mask);
}

void restore_inherited_signals() {
  std::signal(SIGPIPE, inherited.on_pipe);
  std::signal(SIGCHLD, inherited.on_child);
  sigprocmask(SIG_SETMASK, &inherited.mask, nullptr);
}

bool asks_to_end(int signal) {
  return signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM;
}

bool asks_to_suspend(int signal) {
  return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

bool is_pending(int signal) {
  sigset_t pending;
  return sigpending(&pending) == 0 && sigismember(&pending, signal) == 1;
}

void raise_with_default_action(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  std::signal(signal, SIG_DFL);
  raise(signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  sigprocmask(SIG_BLOCK, &only, nullptr);
}

SignalQueue::SignalQueue() {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  signals_ = Descriptor(signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!signals_) throw Error(std::string("cannot watch for signals: ") + std::strerror(errno));
}

std::vector<signalfd_siginfo> SignalQueue::take() {
  constexpr std::size_t max_batch = 128;
  std::vector<signalfd_siginfo> signals(max_batch);
  const ssize_t count = read(signals_.get(), signals.data(), signals.size() * sizeof signals[0]);
  signals.resize(count > 0 ? static_cast<std::size_t>(count) / sizeof signals[0] : 0);
  return signals;
}

}  // namespace checkfail
