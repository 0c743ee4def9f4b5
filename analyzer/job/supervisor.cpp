#include "job/supervisor.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "job/output_relay.h"
#include "job/signal_relay.h"
#include "live/access.h"
#include "model/error.h"
#include "text/utf8.h"

// checkfail itself only forwards signals and waits, so that nothing can block it. A second thread opens the
// command's memory for the analysis, which may lack the right.
//
//   checkfail -+- the command
//              +- signal-witness   distinguishes signals to the group from those to checkfail alone
//              +- the relay        command -> standard output and error, and -> the analysis
//              +- the analysis

namespace checkfail {
namespace {

constexpr int signal_offset = 128;
constexpr int analysis_says_retry = 75;  // The analysis process's exit status.

struct CommandEnd {
  int status = 0;            // From waitpid().
  bool told_to_end = false;  // Someone signalled the job to terminate, and may be waiting for it.
};

// Otherwise one of checkfail's pipes could get the descriptor number of a closed standard stream.
void reserve_standard_descriptors() {
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(standard, F_GETFD) < 0) open("/dev/null", O_RDWR | O_CLOEXEC);
  }
}

// The command stays in checkfail's process group and session, so the keyboard and job control reach it directly.
pid_t start_command(std::vector<std::string> command, const OutputRelay& output) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid < 0) throw Error(fmt::format("cannot start {}: {}", command[0], std::strerror(errno)));
  if (pid > 0) return pid;

  // SIGKILL cannot be forwarded, and whoever sends it to checkfail wants to kill the job.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) raise(SIGKILL);
  output.connect_command();
  restore_inherited_signals();
  setenv("PYTHONFAULTHANDLER", "1", 0);  // So that the first segfault already shows a Python line.
  execvp(words[0], words.data());
  const int error = errno;
  write_all(STDERR_FILENO, fmt::format("checkfail: {}: {}\n", printable(command[0]),
                                       error == ENOENT ? "command not found" : std::strerror(error)));
  _exit(error == ENOENT ? 127 : 126);
}

// Returns the analysis process's pid, or -1. That process reads the command's wait status from `ending`.
pid_t start_analysis(pid_t command, Pipe& copy, Pipe& ending, std::pair<Descriptor, Descriptor>& access,
                     const OutputRelay& output, const std::function<bool(const Job&)>& analyse) {
  const pid_t pid = fork();
  if (pid != 0) return pid;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  close(output.descriptor());
  dup2(copy.read.get(), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);  // Standard output belongs to the command.
  copy.read.close();
  ending.write.close();
  access.first.close();
  const bool retry = analyse({command,
                              [&] {
                                int status = 0;
                                if (read(ending.read.get(), &status, sizeof status) != sizeof status) return 0;
                                return WIFSIGNALED(status) ? signal_offset + WTERMSIG(status) : WEXITSTATUS(status);
                              },
                              &access.second});
  _exit(retry ? analysis_says_retry : 0);
}

bool any_asks_to_end(const std::vector<signalfd_siginfo>& signals) {
  return std::ranges::any_of(signals, [](const auto& info) { return asks_to_end(static_cast<int>(info.ssi_signo)); });
}

CommandEnd relay_signals(pid_t command, SignalQueue& signals, const SignalRelay& relay, const OutputRelay& output) {
  CommandEnd end;
  for (pollfd came{signals.descriptor(), POLLIN, 0};; poll(&came, 1, -1)) {
    const std::vector<signalfd_siginfo> batch = signals.take();
    end.told_to_end = end.told_to_end || any_asks_to_end(batch);
    if (std::ranges::any_of(batch, [](const auto& info) { return info.ssi_signo == SIGWINCH; })) output.check_window();
    relay.relay(batch, command);
    if (waitpid(command, &end.status, WNOHANG | WUNTRACED) != command) continue;
    if (!WIFSTOPPED(end.status)) break;
    relay.suspend_with(command, WSTOPSIG(end.status));
  }
  // Signals that arrived as the command exited were meant for the command.
  end.told_to_end = any_asks_to_end(signals.take()) || end.told_to_end || WIFSIGNALED(end.status);
  return end;
}

// Waits until all the command's output has been forwarded. Returns false if it stopped waiting and left the rest to the
// relay: a job that was asked to terminate does not wait for a stalled reader.
bool await_output(const OutputRelay& output, SignalQueue& signals, bool told_to_end) {
  constexpr int patience_ms = 2000;
  while (true) {
    std::array<pollfd, 2> polled{{{output.descriptor(), POLLIN, 0}, {signals.descriptor(), POLLIN, 0}}};
    if (poll(polled.data(), polled.size(), told_to_end ? patience_ms : -1) == 0) return false;
    if (polled[0].revents != 0) return true;
    told_to_end = any_asks_to_end(signals.take()) || told_to_end;
  }
}

// Another Ctrl-C or SIGTERM cancels the report. The exit status is still the command's.
// A job that succeeded has at most one line coming, so it is not held up for long.
// Returns whether the analysis says that a retry can help.
bool await_report(pid_t analysis, SignalQueue& signals, bool succeeded) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
  constexpr int patience_ms = 30000;  // Under a sanitizer, loading the rules alone takes seconds.
#else
  constexpr int patience_ms = 5000;
#endif
  kill(analysis, SIGCONT);
  int status = 0;
  for (pollfd came{signals.descriptor(), POLLIN, 0}; waitpid(analysis, &status, WNOHANG) == 0;) {
    const bool timed_out = poll(&came, 1, succeeded ? patience_ms : -1) == 0;
    if (any_asks_to_end(signals.take()) || timed_out) kill(analysis, SIGKILL);
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == analysis_says_retry;
}

int end_like(int status) {
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  const int signal = WTERMSIG(status);
  prctl(PR_SET_DUMPABLE, 0);  // Only the command's core dump is useful.
  raise_with_default_action(signal);
  return signal_offset + signal;
}

// Returns the wait status that checkfail should exit with, once the analysis has exited too.
int watch(const std::vector<std::string>& command, const std::function<bool(const Job&)>& analyse, int retry_status) {
  reserve_standard_descriptors();
  SignalQueue signals;
  const SignalRelay relay;
  Pipe copy = make_pipe();
  OutputRelay output(copy);
  Pipe ending = make_pipe();
  std::pair<Descriptor, Descriptor> access = make_socket_pair();
  const pid_t pid = start_command(command, output);
  output.close_command_ends();
  const pid_t analysis = start_analysis(pid, copy, ending, access, output, analyse);
  access.second.close();
  const AccessServer server(std::move(access.first), pid);
  dup2(ending.read.get(), STDIN_FILENO);  // Release stdin, so that only the command holds it open.
  copy.read.close();

  const CommandEnd end = relay_signals(pid, signals, relay, output);
  output.command_ended();
  write_all(ending.write.get(), std::string_view(reinterpret_cast<const char*>(&end.status), sizeof end.status));
  const bool flushed = await_output(output, signals, end.told_to_end);
  if (analysis > 0) {
    if (!flushed) kill(analysis, SIGKILL);  // Nobody is reading.
    const bool retry = await_report(analysis, signals, end.status == 0);
    if (retry && retry_status != 0 && end.status != 0) return W_EXITCODE(retry_status, 0);
  }
  // A program that could not write its output would have failed.
  return end.status == 0 && flushed && output.lost_output() ? W_EXITCODE(1, 0) : end.status;
}

}  // namespace

int supervise(const std::vector<std::string>& command, const std::function<bool(const Job&)>& analyse,
              int retry_status) {
  return end_like(watch(command, analyse, retry_status));
}

}  // namespace checkfail
