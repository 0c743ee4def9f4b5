#include "slurm/job_record.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <thread>

#include "model/error.h"
#include "probing/launch/environment.h"
#include "search/pattern.h"
#include "slurm/host_list.h"
#include "slurm/output_files.h"
#include "slurm/slurm.h"
#include "text/strings.h"

namespace checkfail {
namespace {

constexpr char unit_separator = '\x1f';

bool is_absent(std::string_view value) {
  return value.empty() || value == "(null)" || value == "None assigned";
}

std::int64_t number_of(std::string_view text) {
  return std::max<std::int64_t>(to_integer(text).value_or(0), 0);
}

// "1:0" is an exit code, and "0:9" a signal.
int status_of(std::string_view exit_code) {
  const std::vector<std::string_view> parts = split(exit_code, ':');
  const std::int64_t signal = parts.size() > 1 ? number_of(parts[1]) : 0;
  return static_cast<int>((signal > 0 ? 128 + signal : number_of(parts[0])) % 256);
}

// `fields` uses scontrol's field names.
JobRecord record_of(Values fields, const std::string& source) {
  JobRecord job{.id = std::to_string(number_of(fields["JobId"])),
                .source = source,
                .state = std::string(split(fields["JobState"], ' ')[0]),  // "CANCELLED by 1000".
                .status = status_of(fields["ExitCode"]),
                .restarts = static_cast<int>(number_of(fields["Restarts"]) % 100000),
                .start = number_of(fields["StartTime"]),
                .end = number_of(fields["EndTime"])};
  job.label = fields["ArrayJobId"].empty() ? job.id : fields["ArrayJobId"] + "_" + fields["ArrayTaskId"];
  job.name = fields["JobName"];
  job.uid = to_integer(fields["UID"]);
  // While a job ends, its list holds only the nodes that are not done yet.
  if (job.state == "COMPLETING") {
    job.notes.emplace_back("Slurm will report the job's nodes and final state once its cleanup has finished");
  } else if (!is_absent(fields["NodeList"])) {
    job.nodes = expand_hosts(fields["NodeList"]);
  }
  if (is_host_name(fields["FailedNode"])) job.failed_node = fields["FailedNode"];
  return job;
}

void add_outputs(JobRecord& job, Values fields) {
  if (is_absent(fields["BatchHost"])) fields.erase("BatchHost");
  std::set<std::string> seen;
  for (const char* key : {"StdOut", "StdErr"}) {
    if (is_absent(fields[key])) continue;
    for (const std::string& path : output_files(fields[key], fields, job)) {
      if (seen.insert(path).second) job.outputs.push_back(path);
    }
  }
}

// The component whose state ranks highest speaks for the job. When Slurm ends one, the script only fails in its wake.
int precedence_of(const std::string& state) {
  if (state == "COMPLETING") return 5;
  if (state == "NODE_FAIL" || state == "BOOT_FAIL") return 4;
  if (state == "OUT_OF_MEMORY" || state == "PREEMPTED") return 3;
  if (state == "TIMEOUT" || state == "DEADLINE") return 2;
  return 0;
}

// `components` is one job, or the components of a heterogeneous job in any order.
JobRecord whole_job(std::vector<Values> components, const std::string& source) {
  const auto group_of = [](Values& fields) { return static_cast<int>(number_of(fields["HetJobOffset"]) % 100000); };
  std::map<int, Values> by_group;
  for (Values& fields : components) by_group.emplace(group_of(fields), fields);
  Values& leader = by_group.begin()->second;
  JobRecord job = record_of(leader, source);
  add_outputs(job, leader);
  if (!leader.contains("HetJobId")) return job;

  const std::string script_state = job.state;
  const bool script_ended = script_state != "RUNNING" && script_state != "PENDING" && script_state != "SUSPENDED";
  job.nodes.clear();
  for (const auto& [group, fields] : by_group) {
    const JobRecord part = record_of(fields, source);
    for (const std::string& node : part.nodes) {
      if (job.het_groups.emplace(node, group).second) job.nodes.push_back(node);
    }
    if (part.state != script_state) {
      job.notes.push_back(fmt::format("its component {}+{} is {}, and the first is {}", leader["HetJobId"], group,
                                      part.state, script_state));
    }
    if (!script_ended) continue;
    job.end = std::max(job.end, part.end);
    const bool only_failure = job.state == "COMPLETED" && part.state == "FAILED";
    if (!only_failure && precedence_of(part.state) <= precedence_of(job.state)) continue;
    job.state = part.state;
    job.failed_node = part.failed_node;
    if (job.status == 0) job.status = part.status;
  }
  return job;
}

// A name, a path or a comment can contain anything, so only lines that Slurm generates are split into fields.
std::vector<Values> scontrol_records(std::string_view text) {
  static const Pattern head(R"(^(JobId=\d+ .*?)(?:Job)?Name=(.*)$)");
  static const Pattern path(R"(^ +(WorkDir|StdOut|StdErr)=(.*)$)");
  static const Pattern plain(R"(^ +(?:JobState|Requeue|StartTime|NodeList|BatchHost|BatchFeatures)=)");
  static const Pattern user(R"(^ +UserId=([^\s(]+)(?:\((\d+)\))?)");
  static const Pattern pair(R"((\w+)=(\S*))");
  std::vector<Values> records;
  bool after_blank = true;
  for (const std::string_view line : split(text, '\n')) {
    const Match start = after_blank ? head.find(line) : Match();
    after_blank = line.empty();
    if (start) records.push_back({{"JobName", std::string(start[2])}});
    if (records.empty()) continue;
    if (const Match match = path.find(line)) records.back()[std::string(match[1])] = match[2];
    if (const Match match = user.find(line)) {
      records.back().emplace("User", match[1]);
      records.back().emplace("UID", match[2]);
    }
    const std::string_view pairs = start ? start[1] : plain.matches(line) ? line : "";
    for (Match match = pair.find(pairs); match; match = pair.find(pairs, match.end()))
      records.back().emplace(match[1], match[2]);
  }
  return records;
}

// Before Slurm 24.05, accounting records have no output path, but the submit line may include it.
std::string submitted_path(const std::string& line, const std::string& letter, const std::string& name) {
  const Pattern option(" (?:-" + letter + " ?|--" + name + R"([= ])(\S+))");
  const Match match = option.find(line);
  return match ? std::string(match[1]) : "";
}

std::string default_output(bool in_array) {
  return in_array ? "slurm-%A_%a.out" : "slurm-%j.out";
}

// Returns the rows, with scontrol's field names. A command line can have newlines, which sacct prints as they are.
std::vector<Values> sacct_rows(std::string_view text) {
  static const Pattern row_start(R"(^\d[^\x1f]*\x1f\d[^\x1f]*\x1f)");
  const Values renamed{{"JobIDRaw", "JobId"}, {"State", "JobState"}, {"Start", "StartTime"}, {"End", "EndTime"}};
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    if (lines.size() < 2 || row_start.matches(line)) {
      lines.emplace_back(line);
    } else if (!line.empty()) {
      lines.back().append(" ").append(line);
    }
  }
  const std::vector<std::string_view> names = split(lines[0], unit_separator);
  std::vector<Values> rows;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const std::vector<std::string_view> cells = split(lines[i], unit_separator);
    if (cells.size() != names.size()) continue;
    Values& fields = rows.emplace_back();
    for (std::size_t k = 0; k < names.size(); ++k) {
      const auto name = renamed.find(names[k]);
      fields.emplace(name != renamed.end() ? name->second : names[k], cells[k]);
    }
  }
  return rows;
}

// Returns the rows of jobs. Those of a job's steps follow its own, and leave the worst state among them in FailedStep.
std::vector<Values> sacct_jobs(std::string_view text) {
  std::vector<Values> jobs;
  for (Values& fields : sacct_rows(text)) {
    if (!is_job_id(fields["JobId"])) {
      const std::string& state = fields["JobState"];
      if (!jobs.empty() && state == "OUT_OF_MEMORY") jobs.back()["FailedStep"] = state;
      if (!jobs.empty() && state == "FAILED") jobs.back().emplace("FailedStep", state);
      continue;
    }
    if (const std::vector<std::string_view> het = split(fields["JobID"], '+'); het.size() == 2) {
      fields["HetJobId"] = het[0];
      fields["HetJobOffset"] = het[1];
    }
    if (const std::vector<std::string_view> task = split(fields["JobID"], '_'); task.size() == 2) {
      fields["ArrayJobId"] = task[0];
      fields["ArrayTaskId"] = task[1];
    }
    jobs.push_back(std::move(fields));
  }
  return jobs;
}

// Puts the components of a heterogeneous job together. A component that comes again belongs to the next attempt.
std::vector<std::vector<Values>> attempts_in(std::vector<Values> records) {
  std::vector<std::vector<Values>> attempts;
  std::map<std::pair<std::string, int>, std::size_t> places;
  std::map<std::string, int> times_seen;
  for (Values& fields : records) {
    std::size_t place = attempts.size();
    if (fields.contains("HetJobId"))
      place = places.emplace(std::pair(fields["HetJobId"], times_seen[fields["JobId"]]++), place).first->second;
    if (place == attempts.size()) attempts.emplace_back();
    attempts[place].push_back(std::move(fields));
  }
  return attempts;
}

JobRecord accounted_job(std::vector<Values> components, bool with_outputs = true) {
  bool step_failed = false;
  bool step_out_of_memory = false;
  for (Values& fields : components) {
    step_failed = step_failed || fields.contains("FailedStep");
    step_out_of_memory = step_out_of_memory || fields["FailedStep"] == "OUT_OF_MEMORY";
    if (fields["StdOut"].empty()) fields["StdOut"] = submitted_path(fields["SubmitLine"], "o", "output");
    if (fields["StdErr"].empty()) fields["StdErr"] = submitted_path(fields["SubmitLine"], "e", "error");
    if (fields["StdOut"].empty()) fields["StdOut"] = default_output(fields.contains("ArrayJobId"));
    if (!with_outputs) fields["StdOut"] = fields["StdErr"] = "";
  }
  JobRecord job = whole_job(std::move(components), "sacct");
  job.step_failed = step_failed;
  if (step_out_of_memory && job.state != "OUT_OF_MEMORY") job.notes.emplace_back("one of its steps ran out of memory");
  return job;
}

[[noreturn]] void refuse_array(const std::string& id) {
  throw Error(
      fmt::format("job {} is an array; specify one of its tasks, as in --slurm-job {}_0, or run `checkfail triage "
                  "--slurm-job {}` for all of them",
                  id, id, id));
}

}  // namespace

std::optional<int> JobRecord::het_group_of(const std::string& node) const {
  const auto group = het_groups.find(node);
  return group == het_groups.end() ? std::nullopt : std::optional(group->second);
}

bool is_job_id(std::string_view id) {
  static const Pattern form(R"(^[1-9]\d{0,9}(?:[_+]\d{1,9})?$)");
  return form.matches(id);
}

std::optional<JobRecord> parse_scontrol(std::string_view text, const std::string& id, const std::string& own_id) {
  std::vector<Values> records = scontrol_records(text);
  if (records.empty()) return std::nullopt;
  // An array's last task has the same job id as the whole array.
  if (records.size() > 1 && records[0].contains("ArrayJobId") && id != own_id) refuse_array(id);
  if (records[0].contains("HetJobId")) return whole_job(std::move(records), "scontrol");
  const auto own = std::find_if(records.begin(), records.end(), [&](Values& fields) { return fields["JobId"] == id; });
  return whole_job({own != records.end() ? *own : records[0]}, "scontrol");
}

std::optional<JobRecord> parse_sacct(std::string_view text, const std::string& id) {
  std::vector<Values> jobs = sacct_jobs(text);
  if (jobs.empty()) return std::nullopt;
  if (jobs.size() > 1 && jobs[0].contains("ArrayJobId")) refuse_array(id);
  return accounted_job(std::move(jobs));
}

std::vector<JobRecord> parse_scontrol_jobs(std::string_view text) {
  std::vector<JobRecord> jobs;
  for (std::vector<Values>& components : attempts_in(scontrol_records(text)))
    jobs.push_back(whole_job(std::move(components), "scontrol"));
  return jobs;
}

std::vector<JobRecord> parse_sacct_jobs(std::string_view text, bool outputs_of_all) {
  std::vector<std::vector<Values>> attempts = attempts_in(sacct_jobs(text));
  std::vector<JobRecord> jobs(attempts.size());
  std::set<std::string> later;
  for (std::size_t i = attempts.size(); i-- > 0;) {
    const bool requeued = !later.insert(attempts[i][0]["JobId"]).second;
    const bool went_well = std::ranges::all_of(attempts[i], [](Values& fields) {
      return fields["JobState"] == "COMPLETED" && !fields.contains("FailedStep");
    });
    jobs[i] = accounted_job(std::move(attempts[i]), !requeued && (outputs_of_all || !went_well));
    jobs[i].requeued = requeued;
  }
  return jobs;
}

// sacct rejects unknown fields. Restarts came in 24.11, StdOut in 24.05 and FailedNode in 23.02.
ChildResult run_sacct(const std::vector<std::string>& selection, std::chrono::seconds time_limit) {
  ChildResult answer;
  for (const char* newer : {",FailedNode,StdOut,StdErr,Restarts,SLUID", ",FailedNode,StdOut,StdErr,Restarts",
                            ",FailedNode,StdOut,StdErr", ",FailedNode", ""}) {
    std::vector<std::string> words{"sacct"};
    words.insert(words.end(), selection.begin(), selection.end());
    words.insert(words.end(), {"--whole-hetjob=yes", "--parsable2", std::string("--delimiter=") + unit_separator,
                               std::string("--format=JobID,JobIDRaw,State,ExitCode,Start,End,NodeList,User,UID,JobName,"
                                           "WorkDir,SubmitLine") +
                                   newer});
    answer = run_slurm(words, time_limit);
    if (!contains(answer.output, "Invalid field")) break;
  }
  return answer;
}

std::optional<JobRecord> find_current_job(const std::string& id) {
  static const Pattern component(R"(^JobId=\d+ HetJobId=(\d+) )");
  ChildResult answer = run_slurm({"scontrol", "show", "job", id});
  // scontrol lists every component only when it is asked for the first one's plain number.
  if (const Match het = component.find(answer.channel); het && het[1] != id)
    answer = run_slurm({"scontrol", "show", "job", std::string(het[1])});
  if (succeeded(answer)) return parse_scontrol(answer.channel, id, environment_variable("SLURM_JOB_ID"));
  const std::string complaint = complaint_of(answer);
  if (contains(complaint, "Invalid job id") || contains(complaint, "Job " + id + " not found")) return std::nullopt;
  throw Error("scontrol failed: " + complaint + "; run this where Slurm's commands work");
}

JobRecord find_job(const std::string& id) {
  if (!is_job_id(id))
    throw Error("--slurm-job '" + id + "': specify a job id, or a form such as 4410_7 for an array task");
  std::optional<JobRecord> current = find_current_job(id);
  for (int waits = 0; current && current->state == "COMPLETING" && waits < 3; ++waits) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    current = find_current_job(id);
  }
  if (current) return std::move(*current);

  const ChildResult answer = run_sacct({"--jobs=" + id}, std::chrono::seconds(30));
  if (succeeded(answer)) {
    if (std::optional<JobRecord> job = parse_sacct(answer.channel, id)) return std::move(*job);
  }
  const std::string why = succeeded(answer) ? "sacct has no record of it" : "sacct failed: " + complaint_of(answer);
  return {.id = id,
          .outputs = {"slurm-" + id.substr(0, id.find('+')) + ".out"},
          .notes = {fmt::format("scontrol does not know job {}, or has forgotten it, and {}", id, why)}};
}

}  // namespace checkfail
