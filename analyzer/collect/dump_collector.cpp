#include "collect/dump_collector.h"

#include <algorithm>
#include <map>

#include "stacks/flight_recorder.h"
#include "stacks/sample_json.h"
#include "text/strings.h"

namespace checkfail {
namespace {

constexpr std::size_t max_dump_bytes = 64UL << 20U;

// These tools put the rank only in the file's name. The flight recorder appends it to any name.
std::optional<int> rank_in_name(const std::string& name, bool appended) {
  static const Pattern named(R"((?i)(?:^|[/_.-])(?:rank|r)[_-]?(\d{1,7})(?:[_.-][^/]*)?$)");
  static const Pattern last_number(R"((\d{1,7})(?:\.[a-z]+)*$)");
  Match match = named.find(name);
  if (!match && appended) match = last_number.find(name);
  return match ? std::optional(static_cast<int>(to_integer(match[1]).value_or(0))) : std::nullopt;
}

}  // namespace

bool DumpCollector::read_whole(const std::string& name, Source& text, Findings& findings) {
  const std::string_view head = trim(text.peek(4096));
  const bool own = head.starts_with(sample_opening);
  const bool py_spy = head.starts_with('[') && contains(head, R"("os_thread_id")") && contains(head, R"("owns_gil")");
  const bool recorded =
      head.starts_with('{') && (contains(head, R"("pg_config")") || contains(head, R"("collective_seq_id")"));
  if (!own && !py_spy && !recorded) return false;
  const std::string_view all = text.peek(max_dump_bytes);
  int damaged = 0;
  std::vector<ProcessSample> samples = own      ? read_samples(all, damaged)
                                       : py_spy ? read_py_spy_json(all)
                                                : std::vector<ProcessSample>();
  std::optional<RecorderDump> recording = recorded && !own ? read_recorder_dump(all) : std::nullopt;
  const bool read = recording || !samples.empty();
  if (damaged > 0 || !read || all.size() == max_dump_bytes)
    findings.warnings.push_back(
        name + " looks like a dump of stacks or collectives, but is damaged, cut short or over 64 MiB");
  if (!read) return false;
  findings.files.push_back({name, std::max<std::int64_t>(std::ranges::count(all, '\n'), 1)});
  findings.empty = false;
  add(findings.files.back(), std::move(samples));
  if (recording) {
    recording->file = name;
    recording->rank = rank_in_name(name, true);
    recordings_.push_back(std::move(*recording));
  }
  return true;
}

void DumpCollector::add(const InputFile& file, std::vector<ProcessSample> dumps) {
  std::map<std::optional<int>, std::int64_t> last_timeout;  // A timeout can repeat, and only the last one counts.
  for (const ProcessSample& dump : dumps) {
    if (dump.program == "timeout") last_timeout[dump.rank] = dump.line;
  }
  for (ProcessSample& dump : dumps) {
    if (dump.rank && dump.program == "timeout" && dump.line < last_timeout[dump.rank]) continue;
    // Only faulthandler prints into the job's own log, where later lines can show that the job went on.
    const bool in_log = dump.time == 0 && !dump.program.empty();
    if (in_log && file.closing && file.closing != LineKind::shutdown && file.closing_line > dump.line) continue;
    dump.file = file.name;
    if (dump.time == 0 && !dump.rank) dump.rank = rank_in_name(file.name, false);
    // faulthandler names no process, so each of its dumps gets a number that no process has.
    if (dump.pid == 0) dump.pid = -1 - static_cast<std::int64_t>(samples_.size());
    samples_.push_back(std::move(dump));
  }
}

void DumpCollector::finish(Findings& findings, const Matcher& matcher) {
  JobState state;
  if (!samples_.empty()) state = state_of(samples_, Context(matcher.book()));
  // What is left of a crash's dump shows a hang only if a thread is in a known wait.
  const bool fragment =
      std::ranges::all_of(samples_, [](const ProcessSample& it) { return it.program == "faulthandler"; });
  if (fragment && (!state.stall || (state.stall->wait == "unknown" && state.stall->ranks_waiting == 0))) state = {};
  if (!recordings_.empty() && (!state.stall || state.stall->wait == "collective")) {
    if (std::optional<Stall> stall = stall_in_recordings(recordings_)) state.stall = std::move(stall);
    if (state.activity.empty()) state.activity = "every recorded collective finished";
  }
  add_job_state(findings, state, matcher);
}

void add_job_state(Findings& findings, const JobState& state, const Matcher& matcher) {
  findings.warnings.insert(findings.warnings.end(), state.notes.begin(), state.notes.end());
  if (!state.activity.empty()) findings.activity = state.activity;
  if (!state.stall) return;
  const Stall& stall = *state.stall;
  Event event{.kind = EventKind::stall,
              .message = stall.message,
              .frames = stall.frames,
              .file = stall.file.empty() ? "<output>" : stall.file,
              .rank = stall.rank,
              .host = stall.host};
  event.line = event.first_line = event.last_line = event.last_seen = std::max<std::int64_t>(stall.line, 1);
  event.order = findings.events.empty() ? 1 : findings.events.back().order + 1;
  if (stall.pid > 0) event.process = std::to_string(stall.pid);
  if (stall.rank) event.ranks = {*stall.rank};
  event.stall = {
      {"wait", stall.wait}, {"summary", stall.summary}, {"ranks_waiting", std::to_string(stall.ranks_waiting)}};
  if (stall.pid > 0) event.stall["pid"] = event.process;
  if (stall.milliseconds > 0) event.stall["seconds"] = std::to_string((stall.milliseconds + 500) / 1000);
  event.matches = matcher.match_event(event);
  // Its message is checkfail's own, so only rules for stalls apply.
  std::erase_if(event.matches, [&](const SignatureMatch& match) {
    return !matcher.book().signatures[match.signature].when.reads("event.wait");
  });
  findings.events.push_back(std::move(event));
}

}  // namespace checkfail
