#include "slurm/job_triage.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "model/error.h"
#include "slurm/job_list.h"
#include "slurm/job_log.h"
#include "slurm/job_site.h"
#include "text/strings.h"

namespace checkfail {
namespace {

bool has_ended(const JobRecord& job) {
  static const std::set<std::string> final_states{"BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                                                  "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
  return final_states.contains(job.state);
}

// A job's submitter chooses its output's path. Whoever triages other people's jobs may be able to read more than they
// can, and must not be made to put such a file into a report.
bool is_its_output(const std::string& path, const JobRecord& job) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode) || access(path.c_str(), R_OK) != 0) return false;
  return job.uid == getuid() || job.uid == file.st_uid;
}

triage::Submission submission_for(const JobRecord& job, const std::vector<SlurmNode>& nodes) {
  triage::Submission submission{.heading = {.name = "job " + job.label,
                                            .input = job.outputs.empty() ? "" : job.outputs.back(),
                                            .title = job.name,
                                            .state = lowered(job.state),
                                            .date = triage::Date{job.end, "job"},
                                            .nodes = job.nodes},
                                .paths = job.outputs,
                                .notes = job.notes};
  submission.read_job = [&job](const Matcher& matcher) {
    JobLog log = read_job_log(job, {}, 0, matcher);
    if (log.files.empty()) log.findings.warnings.clear();  // The notes say why.
    return std::move(log.findings);
  };
  submission.suspect_node = [&job, &nodes](const Analysis& analysis, const Diagnosis& diagnosis) {
    JobReport report{job};
    place_failure(report, analysis, diagnosis, nodes);
    return std::ranges::count(job.nodes, report.node) > 0 ? report.node : "";
  };
  return submission;
}

// Only the nodes' host names are of use: their present state says nothing of a job that ended days ago.
std::vector<SlurmNode> hosts_of(const std::vector<JobRecord>& jobs) {
  std::set<std::string> names;
  for (const JobRecord& job : jobs) names.insert(job.nodes.begin(), job.nodes.end());
  try {
    std::vector<SlurmNode> nodes = names.empty() ? std::vector<SlurmNode>() : find_nodes({names.begin(), names.end()});
    for (SlurmNode& node : nodes) node.state.clear();
    return nodes;
  } catch (const Error&) {
    return {};  // Most nodes are named as their hosts are.
  }
}

}  // namespace

triage::ReportSet read_jobs(std::vector<JobRecord> jobs, const std::vector<std::string>& paths, const Rulebook& book,
                            const triage::ReadOptions& options) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (access(path.c_str(), R_OK) != 0) throw Error(path + ": cannot open it; pass the directory of the jobs' output");
  }
  for (const triage::Input& input : triage::list_inputs(paths)) {
    if (input.plain_file) files.push_back(input.name);
    files.insert(files.end(), input.job_files.begin(), input.job_files.end());
  }
  const auto unfinished =
      std::ranges::count_if(jobs, [](const JobRecord& job) { return !has_ended(job) && !job.requeued; });
  // A job that was cancelled in the queue ran nowhere.
  std::erase_if(jobs, [](const JobRecord& job) { return !has_ended(job) || job.nodes.empty(); });
  std::vector<bool> only_counted;
  only_counted.reserve(jobs.size());
  for (const JobRecord& job : jobs)
    only_counted.push_back(job.state == "COMPLETED" && !job.step_failed && job.outputs.empty());
  match_outputs(jobs, files);

  const std::vector<SlurmNode> nodes = hosts_of(jobs);
  std::vector<triage::Input> inputs;
  std::vector<std::vector<std::string>> successful;
  std::int64_t without_output = 0;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    JobRecord& job = jobs[i];
    if (only_counted[i]) {
      successful.push_back(job.nodes);
      continue;
    }
    const std::string expected = job.outputs.empty() ? "" : job.outputs[0];
    std::erase_if(job.outputs, [&](const std::string& path) { return !is_its_output(path, job); });
    if (job.requeued) {
      job.notes.emplace_back("this attempt was requeued, and is judged by its state alone");
    } else if (job.outputs.empty()) {
      job.notes.push_back("its output is missing, unreadable or not its submitter's" +
                          (expected.empty() ? "" : ": " + expected));
      ++without_output;
    }
    inputs.push_back(
        {.name = "job " + job.label, .scheduled_job = [&job, &nodes] { return submission_for(job, nodes); }});
  }

  triage::ReportSet report_set = triage::read_reports(std::move(inputs), book, options);
  report_set.successful_jobs = std::move(successful);
  if (unfinished > 0) report_set.notes.push_back("left out as still pending or running: " + counted(unfinished, "job"));
  if (without_output > 0) {
    report_set.notes.push_back("no output could be read for " + counted(without_output, "job") +
                               ", so only Slurm's state was used; if the files are elsewhere, pass their directory");
  }
  return report_set;
}

}  // namespace checkfail
