#include "diagnose/survival.h"

#include <algorithm>
#include <map>

#include "diagnose/claims.h"

// An event is the origin only if it is linked to how the run ended. Each reason here breaks that link.

namespace checkfail {
namespace {

// What else the log shows, around one event.
struct Surroundings {
  const InputFile& file;
  bool someone_died;
  bool later_failure;  // Another error stops the program further down in the same file.
  bool status_failed;
};

// An uncaught exception's traceback begins at the top of the program or of a thread.
bool was_caught(const Event& event) {
  if (event.frames.empty() || !event.frames.back().python || event.first_line == event.line) return false;
  const std::string& outermost = event.frames.back().function;
  return !outermost.empty() && event.script.empty() && !outermost.starts_with("_bootstrap");
}

bool ended_only_a_thread(const Event& event) {
  // multiprocessing's outermost frame is `_bootstrap`, and threading's `_bootstrap_inner` or a `_bootstrap` of its own.
  return !event.frames.empty() && event.frames.back().file.ends_with("threading.py");
}

std::int64_t lines_after(const Event& event, const InputFile& file) {
  return file.lines - std::max(event.last_seen, event.last_line);
}

// What shows that the program caught an exception, even one whose frames begin at its top.
std::string_view why_program_went_on(const Event& event, const Surroundings& around) {
  const LaterOutput& later = event.later_output;
  if (event.relayed && (later.finished || later.progress_lines >= steps_of_real_work))
    return "the program printed it and continued";
  // A script dies only once. But a server that has lost its engine logs on, and then fails because of that.
  const bool failed_anew = around.later_failure && !event.script.empty();
  if (event.excused && later.logged && later.finished) return "the program said that it would go on, and finished";
  if (later.progress_lines == 0 && !failed_anew) return "";
  if (event.handled && later.resumed) return "the program logged it, and its loop went on";
  if (event.excused && later.logged) return "the program logged it, said that it would go on, and did";
  return "";
}

// Only further progress can show that an exception was survived. A batch script prints its closing line either way.
std::string_view why_exception_survived(const Event& event, const Surroundings& around) {
  constexpr std::int64_t long_after_lines = 1000;  // More than a block-buffered stdout can flush at exit.
  const int steps = event.later_output.progress_lines;
  if (event.retried && (around.later_failure || steps > 0)) return "the program said that it would try again, and did";
  if (const std::string_view reason = around.someone_died ? "" : why_program_went_on(event, around); !reason.empty())
    return reason;
  // Any warning can stand just before an uncaught traceback. But a process cannot die twice, nor die and then finish.
  const bool outlived = (event.count > 1 || (steps >= 2 && event.later_output.finished)) && !around.someone_died;
  const bool logged = event.handled && (event.script.empty() || outlived);
  if (logged) return steps > 0 ? "the program logged it and continued" : "";
  if (steps < 2) return "";
  const bool ran_long = lines_after(event, around.file) > long_after_lines;
  if (was_caught(event)) return ran_long || !around.someone_died ? "the program caught it and continued" : "";
  if (around.someone_died) return "";
  if (ended_only_a_thread(event) && event.later_output.finished) return "it ended only a thread, and the run finished";
  // A few steps after an uncaught exception are buffered output, which Python flushes as it exits.
  return ran_long ? "the run continued for over 1,000 lines, and no process died" : "";
}

// For a warning, an error line or a stack: things that a program can outlive.
std::string_view why_message_survived(const Judgement& judgement, const Surroundings& around) {
  constexpr std::int64_t far_from_the_end = 100;
  const Event& event = *judgement.event;
  if (event.last_words && around.status_failed) return "";
  // One step may be another process's, or buffered. It is enough where the logger shows that this process went on.
  const bool one_is_enough = event.last_words || event.later_output.resumed ||
                             (event.severity == Severity::warning && event.later_output.logged);
  if (event.later_output.progress_lines >= (one_is_enough ? 1 : 2)) return "the program continued";
  const bool closed_later = around.file.closing_line > event.last_seen && !around.status_failed && !around.someone_died;
  if (event.later_output.finished || (closed_later && around.file.closing == LineKind::finish))
    return "the program then said that it had finished";
  const bool mild = judgement.role == Role::clue || event.last_words;
  if (mild && closed_later && around.file.closing == LineKind::shutdown) return "the server was then shut down cleanly";
  if (judgement.specific()) return "";
  // A traceback is `handled` once it is logged, which does not say that the program goes on.
  if (event.handled && event.kind != EventKind::stack) return "the program said that it would continue";
  // In an issue, anything can follow the error.
  const bool linked = around.file.pasted || around.someone_died || around.later_failure;
  return !linked && lines_after(event, around.file) > far_from_the_end
             ? "it is unknown, and far from the end of the log"
             : "";
}

// A test's failure is diagnosed by itself. Whatever else the tests printed, the runner outlived.
bool is_test_output(const Event& event, const InputFile& file) {
  const bool ends_a_process = !event.script.empty() || event.kind == EventKind::notice ||
                              event.kind == EventKind::fatal || event.kind == EventKind::check;
  const auto covers = [&](std::int64_t line) {
    return std::ranges::any_of(file.test_spans, [&](const TestSpan& span) {
      return span.first <= line && line <= span.last && (span.start_known || !ends_a_process);
    });
  };
  return covers(event.line) && covers(event.last_seen);
}

std::string_view why_survived(const Judgement& judgement, const Surroundings& around) {
  const Event& event = *judgement.event;
  if (event.from_status) return "";
  if (event.kind != EventKind::stall && is_test_output(event, around.file))
    return "a test printed it, and the test run went on";
  if (event.diverged) return "";
  // Stopping work in progress is a failure, and stopping a server is how it ends.
  if (around.file.closing == LineKind::shutdown && (judgement.ending == Ending::stopped || event.ignored))
    return "it is part of a server's clean shutdown";
  if (event.kind == EventKind::notice || event.severity == Severity::fatal) return "";
  // A known error still counts where it was ignored or handled, since it often explains a later failure.
  if (event.ignored) return judgement.specific() ? "" : "Python ignored it";
  if (event.kind == EventKind::exception) return why_exception_survived(event, around);
  return stops_program(event) ? "" : why_message_survived(judgement, around);
}

}  // namespace

std::vector<std::string_view> find_survivals(const std::vector<Judgement>& judged, const Findings& findings) {
  const bool someone_died = std::ranges::any_of(judged, [](const Judgement& judgement) {
    return judgement.event->kind == EventKind::notice && judgement.role != Role::harmless;
  });
  std::map<std::string_view, std::int64_t> last_failure;
  for (const Judgement& judgement : judged) {
    if (stops_program(*judgement.event) && judgement.role != Role::harmless)
      last_failure[judgement.event->file] = judgement.event->order;
  }
  std::vector<std::string_view> reasons;
  reasons.reserve(judged.size());
  for (const Judgement& judgement : judged) {
    const Event& event = *judgement.event;
    reasons.push_back(why_survived(
        judgement, {findings.file_of(event), someone_died, last_failure[event.file] > event.order, findings.failed}));
  }
  return reasons;
}

}  // namespace checkfail
