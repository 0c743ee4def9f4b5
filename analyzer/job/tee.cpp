#include "job/tee.h"

#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <optional>
#include <vector>

#include "input/descriptor.h"
#include "job/feed.h"
#include "job/signals.h"
#include "live/processes.h"
#include "model/error.h"

namespace checkfail {
namespace {

constexpr int tee_failed = 2;

void complain(const std::string& text) {
  write_all(STDERR_FILENO, "checkfail: " + text + "\n");
}

// Copies standard input to standard output. A job that writes to a pipe with no reader dies, so only EOF on the input
// stops the copying: not a signal, a full disk, or the exit of our own reader.
class Forwarder {
 public:
  // Reads once. Returns the bytes forwarded, or nullopt at EOF.
  std::optional<std::string_view> copy_some() {
    const ssize_t count = read(STDIN_FILENO, buffer_.data(), buffer_.size());
    if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) return std::nullopt;
    const std::string_view bytes(buffer_.data(), count > 0 ? static_cast<std::size_t>(count) : 0);
    if (!write_all(STDOUT_FILENO, bytes) && errno != EPIPE && !std::exchange(lost_output_, true))
      report_lost_output(errno);
    return bytes;
  }

  // Leaves the copying to a child, so that checkfail can exit before the job does.
  void hand_over(Feed& analysis) {
    if (!pipe_behind(STDIN_FILENO) || fork() != 0) return;
    analysis = Feed({});  // The report is written only once this pipe closes.
    for (pollfd input{STDIN_FILENO, POLLIN, 0}; poll(&input, 1, -1) > 0 && copy_some();) continue;
    _exit(0);
  }

  bool lost_output() const { return lost_output_; }

 private:
  std::vector<char> buffer_ = std::vector<char>(65536);
  bool lost_output_ = false;
};

// The shell treats a pipeline as stopped only when all its processes are. But a job that handles the signal keeps
// writing, and would block if checkfail stopped. A job that is not visible in /proc is assumed to have stopped once no
// input is pending.
bool job_has_stopped() {
  const auto pipe = pipe_behind(STDIN_FILENO);
  const std::vector<pid_t> writers = pipe ? writers_of(*pipe) : std::vector<pid_t>();
  pollfd input{STDIN_FILENO, POLLIN, 0};
  return writers.empty() ? poll(&input, 1, 0) == 0 : std::ranges::all_of(writers, is_stopped);
}

// Runs until EOF or a second Ctrl-C.
void forward(Forwarder& forwarder, SignalQueue& signals, Feed& analysis) {
  constexpr std::chrono::milliseconds stop_check_interval(100);
  int interrupts = 0;
  int suspension = 0;  // The stop signal received, until SIGCONT arrives.
  std::chrono::steady_clock::time_point stop_check_due;
  while (interrupts < 2) {
    std::array<pollfd, 3> polled{{{STDIN_FILENO, POLLIN, 0}, {signals.descriptor(), POLLIN, 0}, analysis.waiting()}};
    poll(polled.data(), polled.size(), suspension != 0 ? static_cast<int>(stop_check_interval.count()) : -1);
    const auto bytes = polled[0].revents != 0 ? forwarder.copy_some() : std::string_view();
    if (!bytes) return;
    analysis.offer(*bytes);

    for (const signalfd_siginfo& info : polled[1].revents != 0 ? signals.take() : std::vector<signalfd_siginfo>()) {
      const auto signal = static_cast<int>(info.ssi_signo);
      if (signal == SIGINT) ++interrupts;
      if (signal == SIGCONT) suspension = 0;
      if (asks_to_suspend(signal)) suspension = signal;
    }
    if (suspension == 0 || std::chrono::steady_clock::now() < stop_check_due) continue;
    stop_check_due = std::chrono::steady_clock::now() + stop_check_interval;
    if (job_has_stopped() && !is_pending(SIGCONT)) raise_with_default_action(std::exchange(suspension, 0));
  }
  forwarder.hand_over(analysis);
}

// Returns the analysis's wait status. Once the job has exited, another Ctrl-C or SIGTERM cancels the report.
int await_analysis(pid_t child, SignalQueue& signals, Feed& analysis) {
  signals.take();  // Signals that arrived as the job exited were meant for the job.
  analysis.finish();
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    std::array<pollfd, 2> polled{{{signals.descriptor(), POLLIN, 0}, analysis.waiting()}};
    poll(polled.data(), polled.size(), -1);
    analysis.offer("");
    for (const signalfd_siginfo& info : signals.take()) {
      if (asks_to_end(static_cast<int>(info.ssi_signo))) kill(child, SIGKILL);
    }
  }
  return status;
}

}  // namespace

int with_tee(const std::function<int()>& analyse) {
  Forwarder forwarder;
  std::optional<SignalQueue> signals;
  Pipe copy;
  try {
    signals.emplace();
    copy = make_pipe();
  } catch (const Error& error) {
    complain(error.what());
    while (forwarder.copy_some()) continue;
    return tee_failed;
  }
  const pid_t child = fork();
  if (child == 0) {
    dup2(copy.read.get(), STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);  // Standard output belongs to the job.
    copy = {};
    return analyse();
  }
  copy.read.close();
  Feed analysis(std::move(copy.write));
  forward(forwarder, *signals, analysis);

  const int status = child > 0 ? await_analysis(child, *signals, analysis) : 0;
  if (child < 0 || WIFSIGNALED(status)) {
    complain("the analysis did not finish; all output was still forwarded");
    return tee_failed;
  }
  return forwarder.lost_output() ? tee_failed : WEXITSTATUS(status);
}

}  // namespace checkfail
