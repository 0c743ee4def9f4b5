#include "slurm/job_list.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "model/error.h"
#include "search/pattern.h"
#include "slurm/host_list.h"
#include "slurm/slurm.h"
#include "text/strings.h"

namespace checkfail {
namespace {

constexpr std::chrono::seconds accounting_time_limit(600);

// The controller knows where the output is, which accounting does only from 24.05. But it soon forgets a job, and never
// lists earlier attempts or steps.
std::vector<JobRecord> records_of(const std::string& id) {
  const std::string whole = id.substr(0, id.find('+'));
  const ChildResult current = run_slurm({"scontrol", "show", "job", whole});
  const ChildResult accounted = run_sacct({"--jobs=" + whole, "--duplicates"}, accounting_time_limit);
  std::vector<JobRecord> jobs;
  if (succeeded(accounted)) jobs = parse_sacct_jobs(accounted.channel, true);
  std::map<std::string, std::size_t> places;
  for (std::size_t place = 0; place < jobs.size(); ++place) places[jobs[place].id] = place;
  for (JobRecord& job : parse_scontrol_jobs(succeeded(current) ? current.channel : "")) {
    const auto known = places.find(job.id);
    if (known == places.end()) {
      jobs.push_back(std::move(job));
    } else if (JobRecord& old = jobs[known->second]; old.start != job.start && old.end > 0) {
      old.requeued = true;  // Accounting has not heard of the next attempt yet.
      old.outputs.clear();
      jobs.push_back(std::move(job));
    } else {
      old.outputs = std::move(job.outputs);
    }
  }
  if (!jobs.empty()) return jobs;
  throw Error(fmt::format("job {} was not found. scontrol: {}; sacct: {}", id, complaint_of(current),
                          succeeded(accounted) ? "no record of it" : complaint_of(accounted)));
}

// Returns the labels and ids that a path may name, the last in the path first: "4410_7" and then "4410".
std::vector<std::string> ids_in(const std::string& path) {
  static const Pattern number(R"(0*(\d+)(?:[_./-]0*(\d+))?)");
  std::vector<std::string> ids;
  for (Match match = number.find(path); match;) {
    ids.emplace_back(match[1]);
    if (!match[2].empty()) ids.push_back(fmt::format("{}_{}", match[1], match[2]));
    match = number.find(path, static_cast<std::size_t>(match[1].data() - path.data()) + match[1].size());
  }
  // A task's number alone could be taken for another job's id.
  std::reverse(ids.begin(), ids.end());
  std::stable_partition(ids.begin(), ids.end(), [](const std::string& id) { return contains(id, "_"); });
  return ids;
}

}  // namespace

std::vector<JobRecord> find_jobs(const std::string& ids) {
  std::vector<JobRecord> jobs;
  std::set<std::pair<std::string, std::int64_t>> seen;
  for (const std::string_view id : split(ids, ',')) {
    if (!is_job_id(id))
      throw Error("--slurm-job '" + ids + "': specify the ids of arrays or jobs, such as 4410 or 4410,4415_2");
    for (JobRecord& job : records_of(std::string(id))) {
      if (seen.emplace(job.id, job.start).second) jobs.push_back(std::move(job));
    }
  }
  return jobs;
}

std::vector<JobRecord> find_jobs_since(std::int64_t since, bool all_users, const std::string& nodes) {
  // sacct takes local time, and reads the start of 1970 as no time at all.
  constexpr std::int64_t earliest = 2L * 86400;
  const auto seconds = static_cast<std::time_t>(std::max(since, earliest));
  std::tm start{};
  localtime_r(&seconds, &start);
  // Without --duplicates, an attempt that a node's failure ended is hidden by the one that followed it.
  std::vector<std::string> selection{fmt::format("--starttime={:%Y-%m-%dT%H:%M:%S}", start), "--endtime=now",
                                     "--duplicates", all_users ? "--allusers" : "--uid=" + std::to_string(getuid())};
  if (!nodes.empty()) selection.push_back("--nodelist=" + compress_hosts(expand_hosts(nodes)));
  const ChildResult answer = run_sacct(selection, accounting_time_limit);
  if (!succeeded(answer)) {
    throw Error("sacct failed: " + complaint_of(answer) +
                "; without Slurm's accounting, pass the output files to `checkfail triage` instead");
  }
  std::vector<JobRecord> jobs = parse_sacct_jobs(answer.channel, false);
  std::erase_if(jobs, [&](const JobRecord& job) { return job.end > 0 && job.end < since; });
  return jobs;
}

void match_outputs(std::vector<JobRecord>& jobs, const std::vector<std::string>& files) {
  constexpr std::int64_t clock_slack = 30;
  std::map<std::string, JobRecord*> by_id;
  for (JobRecord& job : jobs) {
    if (!job.requeued) by_id[job.id] = by_id[job.label] = &job;
  }
  std::map<JobRecord*, std::vector<std::string>> found;
  for (const std::string& file : files) {
    const std::vector<std::string> ids = ids_in(file);
    const auto id = std::ranges::find_if(ids, [&](const std::string& it) { return by_id.contains(it); });
    if (id == ids.end()) continue;
    JobRecord* job = by_id[*id];
    // An array's last task has the array's own id, which is in the other tasks' files too.
    const auto of_a_task = [&](const std::string& other) { return other.starts_with(*id + "_"); };
    if (of_a_task(job->label) && std::ranges::any_of(ids, of_a_task)) continue;
    struct stat status {};
    if (stat(file.c_str(), &status) == 0 && status.st_mtime + clock_slack >= job->start) found[job].push_back(file);
  }
  for (auto& [job, paths] : found) {
    const auto exists = [](const std::string& path) {
      std::error_code ignored;
      return std::filesystem::exists(path, ignored);
    };
    if (std::ranges::none_of(job->outputs, exists)) job->outputs = std::move(paths);
  }
}

}  // namespace checkfail
