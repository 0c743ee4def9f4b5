#include "slurm/job_log.h"

#include <fmt/format.h>

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "collect/collector.h"
#include "model/error.h"
#include "text/strings.h"
#include "text/time.h"

namespace checkfail {
namespace {

namespace fs = std::filesystem;

// Returns the number of the last line of an appended log that is known to predate this attempt, or 0. That line is the
// script's own marker, or else Slurm's requeue notice.
std::int64_t end_of_earlier_attempts(const std::string& path, const JobRecord& job) {
  static const Pattern mark(R"(^checkfail: attempt \d+ of job )");
  static const Pattern notice(R"(\*\*\* (?:JOB|STEP) \S+ ON \S+ CANCELLED AT (\S+) DUE TO (?:JOB REQ|PREEMPT|NODE))");
  const bool started = job.start > 0 && job.state != "PENDING";
  std::ifstream file(path);
  std::int64_t number = 0;
  std::int64_t last = 0;
  std::string line(4096, '\0');
  while (file.getline(line.data(), static_cast<std::streamsize>(line.size())) || file.gcount() > 0) {
    const std::string_view text = line.c_str();
    ++number;
    if (file.fail() && !file.eof()) {
      file.clear();
      file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    }
    if (text.starts_with("checkfail: ") && mark.matches(text)) last = number;
    const Match match = started && contains(text, "CANCELLED AT") ? notice.find(text) : Match();
    const auto cancelled = match ? parse_timestamp(match[1]) : std::nullopt;
    if (cancelled && to_seconds(*cancelled, Zone::local) <= job.start) last = number;
  }
  return last;
}

void drop_earlier_attempts(JobLog& log, const JobRecord& job) {
  if (job.source == "scontrol" && job.restarts == 0) return;
  for (const std::string& path : log.files) {
    std::error_code ignored;
    const std::int64_t last = fs::is_regular_file(path, ignored) ? end_of_earlier_attempts(path, job) : 0;
    if (last == 0) continue;
    std::erase_if(log.findings.events,
                  [&](const Event& event) { return event.file == path && event.last_seen <= last; });
    for (Event& event : log.findings.events) {
      if (event.file != path || event.line > last) continue;
      // It was merged with its repeat in this attempt, whose rank and host are unknown.
      event.line = event.first_line = event.last_line = event.last_seen;
      event.rank.reset();
      event.ranks.clear();
      event.host.clear();
      event.rank_reports.clear();
    }
  }
}

// srun's notices count tasks from 0 in each component, while --label counts on through a step's components. So past the
// first component, a notice does not say where a labelled line is from.
void drop_component_task_numbers(Findings& findings, const JobRecord& job) {
  for (Event& event : findings.events) {
    for (RankReport& report : event.rank_reports) {
      if (!report.captures.contains("tasks") || job.het_group_of(report.host).value_or(0) == 0) continue;
      report.captures["tasks"].clear();
      report.rank.reset();
    }
  }
}

void append(Findings& findings, Event event) {
  event.order = findings.events.empty() ? 1 : findings.events.back().order + 1;
  findings.events.push_back(std::move(event));
}

// Slurm's notice is often missing: a dead node writes none. The job state is added as the last event, so that a failure
// in the log takes priority. The rules define which states are significant.
void add_state(Findings& findings, const JobRecord& job, int status, const Matcher& matcher) {
  Event state{.kind = EventKind::notice, .file = "<" + job.source + ">"};
  state.message = fmt::format("Slurm records job {} as {}", job.id, job.state);
  if (!job.failed_node.empty()) state.message += " on " + job.failed_node;
  state.line = state.first_line = state.last_line = state.last_seen = 1;
  state.matches = matcher.match_event(state);
  std::erase_if(state.matches, [](const SignatureMatch& match) { return match.length == 0; });
  if (!state.matches.empty()) {
    const auto says_the_same = [&](const Event& event) {
      return std::any_of(event.matches.begin(), event.matches.end(),
                         [&](const SignatureMatch& match) { return match.signature == state.matches[0].signature; });
    };
    if (std::none_of(findings.events.begin(), findings.events.end(), says_the_same)) append(findings, state);
    findings.failed = true;
  } else if (status == 0 && job.state == "FAILED") {
    status = job.status != 0 ? job.status : 1;
  }
  if (status != 0) add_exit_status(findings, status, matcher);
}

}  // namespace

JobLog read_job_log(const JobRecord& job, const std::vector<std::string>& paths, int status, const Matcher& matcher) {
  JobLog log;
  std::vector<std::string> missing;
  std::error_code ignored;
  // The path is the submitter's choice. A pipe or a device there could block forever.
  for (const std::string& path : job.outputs)
    (fs::is_regular_file(path, ignored) ? log.files : missing).push_back(path);
  const std::int64_t now = std::time(nullptr);
  for (const std::string& path : paths) {
    const auto same = [&](const std::string& other) { return fs::equivalent(path, other, ignored); };
    if (std::any_of(log.files.begin(), log.files.end(), same)) continue;
    if (const auto xids = xids_in_system_log(path, job.start > 0 ? job.start : now)) {
      log.xids.insert(log.xids.end(), xids->begin(), xids->end());
    } else {
      log.files.push_back(path);
    }
  }

  const std::string remedy = "pass its output file, as in `checkfail --slurm-job " + job.id + " FILE`";
  if (log.files.empty() && job.source.empty()) throw Error(join(job.notes, "; ") + "; " + remedy);
  if (log.files.empty() && job.state == "PENDING") throw Error("job " + job.id + " is pending, and has no output yet");
  if (log.files.empty()) {
    log.findings.empty = false;
    log.findings.warnings.push_back((missing.empty() ? "Slurm keeps no output of a job that is not a batch job"
                                                     : "there is no file " + missing[0]) +
                                    "; " + remedy);
  } else {
    log.findings = collect(log.files, matcher);
  }
  for (const std::string& path : log.files) {
    struct stat file {};
    if (stat(path.c_str(), &file) == 0 && S_ISREG(file.st_mode))
      log.last_write = std::max<std::int64_t>(log.last_write, file.st_mtime);
  }
  // A copy of the output has a modification time after the job's end.
  const std::int64_t end = job.end > 0 ? std::min(job.end, now) : now;
  log.last_write = log.last_write > 0 ? std::min(log.last_write, end) : end;
  drop_earlier_attempts(log, job);
  drop_component_task_numbers(log.findings, job);
  add_state(log.findings, job, status, matcher);
  return log;
}

bool add_xids(Findings& findings, const std::vector<Xid>& xids, const Matcher& matcher) {
  const std::size_t before = findings.events.size();
  for (const Xid& xid : xids) {
    if (!xid.ignored.empty()) continue;
    for (Event& event : collect_bytes("<kernel of " + xid.host + ">", xid.text + "\n", matcher).events) {
      event.host = xid.host;
      event.rank = xid.rank;
      if (xid.rank) event.ranks = {*xid.rank};
      append(findings, std::move(event));
    }
  }
  return findings.events.size() > before;
}

}  // namespace checkfail
