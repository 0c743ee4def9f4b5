#include "diagnose/claims.h"

#include <algorithm>
#include <map>
#include <set>

#include "diagnose/survival.h"

namespace checkfail {
namespace {

Claim claim_of(const Judgement& judgement, const InputFile& file) {
  const Event& event = *judgement.event;
  const bool known = judgement.specific();
  // A signature whose condition does not hold, or that is only a clue, must not hide what would be the last words.
  const bool weak = judgement.is_nothing() || (judgement.role == Role::clue && !judgement.signature->stands_alone);
  if (weak && std::ranges::count(file.failure_lines, event.line) > 0) return Claim::last_words;
  if (judgement.role == Role::harmless || judgement.is_nothing()) return Claim::none;
  if (event.kind == EventKind::stall) return Claim::none;  // It is weighed against the origin, once there is one.
  if (event.last_words) return known && judgement.role == Role::origin ? Claim::symptom : Claim::last_words;
  if (judgement.role == Role::clue) return judgement.signature->stands_alone ? Claim::lone_clue : Claim::none;
  if (event.ignored) return Claim::lone_clue;
  if (event.kind == EventKind::stack && !known) return Claim::fragment;
  if (judgement.role == Role::consequence || event.wraps)
    return known && !judgement.causes.empty() ? Claim::consequence : Claim::ending;
  if (event.kind == EventKind::notice) return known ? Claim::failure : Claim::death;
  if (event.kind == EventKind::stack) return Claim::death;
  if (!known && may_be_quotation(event) && event.message == event.exception_type) return Claim::complaint;
  if (stops_program(event) || (event.kind == EventKind::error && known)) return Claim::failure;
  return known ? Claim::symptom : Claim::complaint;
}

}  // namespace

Claims::Claims(const std::vector<Judgement>& judged, const Findings& findings)
    : judged_(judged), survivals_(find_survivals(judged, findings)) {
  for (std::size_t i = 0; i < size(); ++i) {
    claims_.push_back(survivals_[i].empty() ? claim_of(judged[i], findings.file_of(event(i))) : Claim::none);
    if (findings.files.size() > 1) times_.push_back(parse_timestamp(event(i).time));
  }
  set_aside_side_processes();
  set_aside_earlier_runs(findings);
  demote_next_commands(findings);
  // A restarted job's failure is that of the last attempt that failed.
  bool failed_later = false;
  for (std::size_t i = size(); i-- > 0;) {
    if (failed_later && judged[i].signature != nullptr && judged[i].signature->restart) {
      attempt_start_ = i;
      break;
    }
    failed_later = failed_later || claims_[i] <= Claim::consequence;
  }
}

// Only a known error of a helper can be the origin, and only if the job has none of its own.
void Claims::set_aside_side_processes() {
  bool job_failed = false;
  for (std::size_t i = 0; i < size(); ++i)
    job_failed = job_failed || (!judged_[i].of_side_process && claims_[i] <= Claim::consequence);
  for (std::size_t i = 0; i < size(); ++i) {
    if (!judged_[i].of_side_process || claims_[i] == Claim::none || (!job_failed && judged_[i].specific())) continue;
    claims_[i] = Claim::none;
    survivals_[i] = "it is a side process's error, not the job's";
  }
}

// A rerun that only began takes nothing back: in doubt, the crash stands. Nor does one that only timed out or lost a
// connection, since that may be another rank of the same run. And a rerun takes back only its own program's crashes:
// not that of another script, which died before the first line that was printed again.
void Claims::set_aside_earlier_runs(const Findings& findings) {
  std::map<std::string_view, int> deciding_run;
  std::map<std::string_view, std::set<std::string_view>> scripts_run_again;
  const auto precedes_reruns = [&](std::size_t i) {
    return event(i).last_seen < findings.file_of(event(i)).first_repeated_line;
  };
  for (std::size_t i = 0; i < size(); ++i) {
    if (!event(i).script.empty() && !precedes_reruns(i)) scripts_run_again[event(i).file].insert(event(i).script);
    int& run =
        deciding_run.try_emplace(event(i).file, findings.failed ? 0 : findings.file_of(event(i)).last_working_run)
            .first->second;
    if (claims_[i] <= Claim::death && !event(i).from_status) run = std::max(run, event(i).run);
  }
  for (std::size_t i = 0; i < size(); ++i) {
    const std::set<std::string_view>& scripts = scripts_run_again[event(i).file];
    const bool of_other_script = !event(i).script.empty() && !scripts.empty() && !scripts.contains(event(i).script);
    earlier_run_.push_back(event(i).run < deciding_run[event(i).file] && !of_other_script);
    if (!earlier_run_[i]) continue;
    if (claims_[i] == Claim::failure || (!earlier_failure_ && claims_[i] <= Claim::consequence)) earlier_failure_ = i;
    claims_[i] = Claim::none;
  }
}

// A timeout yields to an error anywhere in the log, but not to one that the rest of the script ran into afterwards. In
// an issue, a later command is rather the reporter's own look for the cause.
void Claims::demote_next_commands(const Findings& findings) {
  std::set<std::string_view> failed_files;
  for (std::size_t i = 0; i < size(); ++i) {
    const Event& later = event(i);
    if (claims_[i] == Claim::consequence && !later.script.empty()) failed_files.insert(later.file);
    // A scheduler's notice says how the job itself died.
    const bool of_script = later.of_other_tool && later.kind != EventKind::notice && !later.rank;
    if (of_script && claims_[i] < Claim::death && failed_files.contains(later.file) && !findings.file_of(later).pasted)
      claims_[i] = Claim::complaint;
  }
}

// Within a file, position determines the order. Between files, only timestamps can.
bool Claims::before(std::size_t a, std::size_t b) const {
  const bool timed = !times_.empty() && event(a).file != event(b).file && times_[a] && times_[b];
  return timed ? is_earlier(*times_[a], *times_[b]) : a < b;
}

EventIndex Claims::earliest(const std::function<bool(std::size_t)>& test) const {
  EventIndex found;
  for (std::size_t i = attempt_start_; i < size(); ++i) {
    if (!earlier_run_[i] && test(i) && (!found || before(i, *found))) found = i;
  }
  return found;
}

bool stops_program(const Event& event) {
  return event.kind == EventKind::check || event.kind == EventKind::fatal || event.kind == EventKind::exception;
}

bool is_near(const Event& earlier, const Event& later) {
  constexpr std::int64_t nearby_lines = 60;
  return earlier.file == later.file &&
         later.first_line - std::max(earlier.last_line, earlier.last_seen) <= nearby_lines;
}

bool may_be_quotation(const Event& event) {
  return event.frames.empty() && event.severity == Severity::none && event.kind != EventKind::notice;
}

}  // namespace checkfail
