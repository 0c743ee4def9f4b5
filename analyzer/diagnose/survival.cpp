#include "diagnose/survival.h"

#include <algorithm>

#include "diagnose/claims.h"

namespace checkfail {
namespace {

// An uncaught exception's traceback begins at the top of the program or of a thread.
bool was_caught(const Event& event) {
  if (event.handled) return true;
  if (event.frames.empty() || !event.frames.back().python || event.first_line == event.line) return false;
  const std::string& outermost = event.frames.back().function;
  return !outermost.empty() && outermost != "<module>" && outermost != "_run_module_as_main" &&
         !outermost.starts_with("_bootstrap");
}

bool ended_only_a_thread(const Event& event) {
  // multiprocessing's outermost frame is `_bootstrap`, and threading's `_bootstrap_inner` or a `_bootstrap` of its own.
  return !event.frames.empty() && event.frames.back().file.ends_with("threading.py");
}

bool ran_long_after(const Event& event, const Findings& findings) {
  constexpr std::int64_t long_after_lines = 1000;  // More than a block-buffered stdout can flush at exit.
  const auto file = std::ranges::find(findings.files, event.file, &InputFile::name);
  return file != findings.files.end() && file->lines - event.last_seen > long_after_lines;
}

// Only further progress can show that an exception was survived. A batch script prints its closing line either way.
std::string_view why_exception_survived(const Event& event, const Findings& findings, bool someone_died) {
  const int steps = event.later_output.progress_lines;
  if (event.handled) return steps > 0 ? "the program logged it and continued" : "";
  if (steps < 2) return "";
  const bool ran_long = ran_long_after(event, findings);
  if (was_caught(event)) return ran_long || !someone_died ? "the program caught it and continued" : "";
  if (someone_died) return "";
  if (ended_only_a_thread(event) && event.later_output.finished) return "it ended only a thread, and the run finished";
  // A few steps after an uncaught exception are buffered output, which Python flushes as it exits.
  return ran_long ? "the run continued for over 1,000 lines, and no process died" : "";
}

std::string_view why_survived(const Judgement& judgement, const Findings& findings, bool someone_died) {
  const Event& event = *judgement.event;
  if (event.kind == EventKind::notice || event.severity == Severity::fatal) return "";
  // A known error still counts where it was ignored or handled, since it often explains a later failure.
  if (event.ignored) return judgement.specific() ? "" : "Python ignored it";
  if (event.kind == EventKind::exception) return why_exception_survived(event, findings, someone_died);
  if (stops_program(event)) return "";
  if (event.later_output.progress_lines >= 2) return "the program continued";
  if (event.later_output.finished) return "the program then said that it had finished";
  return event.handled && !judgement.specific() ? "the program said that it would continue" : "";
}

}  // namespace

std::vector<std::string_view> find_survivals(const std::vector<Judgement>& judged, const Findings& findings) {
  const bool someone_died = std::ranges::any_of(judged, [](const Judgement& judgement) {
    return judgement.event->kind == EventKind::notice && judgement.role != Role::harmless;
  });
  std::vector<std::string_view> reasons;
  reasons.reserve(judged.size());
  for (const Judgement& judgement : judged) reasons.push_back(why_survived(judgement, findings, someone_died));
  return reasons;
}

}  // namespace checkfail
