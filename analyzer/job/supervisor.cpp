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
#include "model/error.h"
#include "text/utf8.h"

// checkfail itself only passes signals on and waits, so that nothing can keep it from that:
//
//   checkfail -+- the command
//              +- signal-witness   tells signals to the group from those to checkfail
//              +- the relay        command -> standard output and error, and -> the analysis
//              +- the analysis

namespace checkfail {
namespace {

constexpr int signal_offset = 128;

struct CommandEnd {
  int status = 0;            // From waitpid().
  bool told_to_end = false;  // Someone signalled the job to end, and may be waiting for that.
};

// Otherwise a pipe of checkfail's would get the number of a standard stream that is closed.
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

  // SIGKILL cannot be passed on, and whoever sends it to checkfail means the job.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) raise(SIGKILL);
  output.connect_command();
  restore_inherited_signals();
  execvp(words[0], words.data());
  const int error = errno;
  write_all(STDERR_FILENO, fmt::format("checkfail: {}: {}\n", printable(command[0]),
                                       error == ENOENT ? "command not found" : std::strerror(error)));
  _exit(error == ENOENT ? 127 : 126);
}

// Gives its pid, or -1. It reads the command's wait status from `ending`.
pid_t start_analysis(pid_t command, Pipe& copy, Pipe& ending, const OutputRelay& output,
                     const std::function<void(const Job&)>& analyse) {
  const pid_t pid = fork();
  if (pid != 0) return pid;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  close(output.descriptor());
  dup2(copy.read.get(), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);  // Standard output belongs to the command.
  copy.read.close();
  ending.write.close();
  analyse({command, [&] {
             int status = 0;
             if (read(ending.read.get(), &status, sizeof status) != sizeof status) return 0;
             return WIFSIGNALED(status) ? signal_offset + WTERMSIG(status) : WEXITSTATUS(status);
           }});
  _exit(0);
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
  // What came with the command's end was meant for the command.
  end.told_to_end = any_asks_to_end(signals.take()) || end.told_to_end || WIFSIGNALED(end.status);
  return end;
}

// Waits until all that the command wrote has been passed on. Gives false if it left that to the relay instead: a job
// that is told to end does not wait for a stalled reader.
bool await_output(const OutputRelay& output, SignalQueue& signals, bool told_to_end) {
  constexpr int patience_ms = 2000;
  while (true) {
    std::array<pollfd, 2> polled{{{output.descriptor(), POLLIN, 0}, {signals.descriptor(), POLLIN, 0}}};
    if (poll(polled.data(), polled.size(), told_to_end ? patience_ms : -1) == 0) return false;
    if (polled[0].revents != 0) return true;
    told_to_end = any_asks_to_end(signals.take()) || told_to_end;
  }
}

// A further Ctrl-C or SIGTERM gives up the report, and the status stays the command's.
void await_report(pid_t analysis, SignalQueue& signals) {
  kill(analysis, SIGCONT);
  for (pollfd came{signals.descriptor(), POLLIN, 0}; waitpid(analysis, nullptr, WNOHANG) == 0;) {
    poll(&came, 1, -1);
    if (any_asks_to_end(signals.take())) kill(analysis, SIGKILL);
  }
}

int end_like(int status) {
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  const int signal = WTERMSIG(status);
  prctl(PR_SET_DUMPABLE, 0);  // The core worth having is the command's.
  raise_with_default_action(signal);
  return signal_offset + signal;
}

// Gives the wait status that checkfail should end with, once the analysis has ended too.
int watch(const std::vector<std::string>& command, const std::function<void(const Job&)>& analyse) {
  reserve_standard_descriptors();
  SignalQueue signals;
  const SignalRelay relay;
  Pipe copy = make_pipe();
  OutputRelay output(copy);
  Pipe ending = make_pipe();
  const pid_t pid = start_command(command, output);
  output.close_command_ends();
  const pid_t analysis = start_analysis(pid, copy, ending, output, analyse);
  dup2(ending.read.get(), STDIN_FILENO);  // The command's input is the command's alone to close.
  copy.read.close();

  const CommandEnd end = relay_signals(pid, signals, relay, output);
  output.command_ended();
  write_all(ending.write.get(), std::string_view(reinterpret_cast<const char*>(&end.status), sizeof end.status));
  const bool flushed = await_output(output, signals, end.told_to_end);
  if (analysis > 0) {
    if (end.status == 0 || !flushed) kill(analysis, SIGKILL);  // There is nothing to say, or nobody who reads.
    await_report(analysis, signals);
  }
  // A program that could not write its output would have failed.
  return end.status == 0 && flushed && output.lost_output() ? W_EXITCODE(1, 0) : end.status;
}

}  // namespace

int supervise(const std::vector<std::string>& command, const std::function<void(const Job&)>& analyse) {
  return end_like(watch(command, analyse));
}

}  // namespace checkfail
