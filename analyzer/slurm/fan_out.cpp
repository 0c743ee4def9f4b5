#include "slurm/fan_out.h"

#include <algorithm>
#include <future>
#include <map>
#include <set>

#include "model/error.h"
#include "probing/launch/environment.h"
#include "search/pattern.h"
#include "slurm/cluster_json.h"
#include "slurm/job_record.h"
#include "slurm/slurm.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr std::size_t max_steps_at_once = 16;

// srun forwards output in 1 KiB chunks and interleaves its tasks, so a report is sent as short labelled lines.
constexpr const char* node_script =
    R"(echo "checkfail-begin $SLURMD_NODENAME"; { "$@" 2>&1; echo; } | fold -b -w 500 | sed 's/^/=/'; echo checkfail-end)";

// One srun, on nodes of one component if the job is heterogeneous.
struct Step {
  std::vector<std::string> nodes;
  std::vector<std::string> request;
};

struct Heard {
  std::string text;
  bool ended = false;
};

std::map<std::string, Heard> by_node(std::string_view output) {
  static const Pattern labelled(R"(^ *(\d+): (.*)$)");
  constexpr std::string_view begin = "checkfail-begin ";
  std::map<std::string, Heard> heard;
  std::map<std::string, Heard*, std::less<>> of_task;
  for (const std::string_view line : split(output, '\n')) {
    const Match match = labelled.find(line);
    if (!match) continue;
    if (match[2].starts_with(begin))
      of_task[std::string(match[1])] = &heard[std::string(match[2].substr(begin.size()))];
    const auto task = of_task.find(match[1]);
    if (task == of_task.end()) continue;
    if (match[2].starts_with('=')) task->second->text += match[2].substr(1);
    if (match[2] == "checkfail-end") task->second->ended = true;
  }
  return heard;
}

NodeReport report_in(const std::string& name, const std::string& text) {
  const std::size_t start = text.find(R"({"schema")");
  try {
    if (start == std::string::npos) throw Error(text.empty() ? "checkfail printed nothing there" : clip(text, 300));
    NodeReport report = read_node_line(std::string_view(text).substr(start), "its report");
    report.name = report.probes.environment.node = name;
    return report;
  } catch (const Error& error) {
    return {name, NodeState::untested, error.what()};
  }
}

class Launcher {
 public:
  Launcher(const FanOut& request, JobRecord job) : request_(request), job_(std::move(job)) {}

  // A node that cannot be reached fails its whole step, so nodes that did not answer are retried one by one.
  void run(const std::vector<Step>& steps, std::map<std::string, NodeReport>& reports) const {
    std::vector<Step> again;
    for (std::size_t first = 0; first < steps.size(); first += max_steps_at_once) {
      std::vector<std::future<ChildResult>> running;
      for (std::size_t i = first; i < std::min(steps.size(), first + max_steps_at_once); ++i)
        running.push_back(std::async(std::launch::async, [&, i] { return launch(steps[i]); }));
      for (std::size_t i = 0; i < running.size(); ++i) judge(steps[first + i], running[i].get(), reports, again);
    }
    if (!again.empty()) run(again, reports);
  }

  ChildResult launch(const Step& step) const {
    std::vector<std::string> words =
        srun_on(step.nodes, job_.id, job_.het_group_of(step.nodes[0]), request_.time_limit);
    words.insert(words.end(), step.request.begin(), step.request.end());
    words.insert(words.end(), {"--label", "--input=none", "/bin/sh", "-c", node_script, "sh"});
    words.insert(words.end(), request_.command.begin(), request_.command.end());
    return run_slurm(words, request_.time_limit);
  }

 private:
  void judge(const Step& step, const ChildResult& result, std::map<std::string, NodeReport>& reports,
             std::vector<Step>& again) const {
    static const Pattern refusal(R"(srun: error: ((?:Task launch|Unable to|Node failure)[^\n]*))");
    const std::map<std::string, Heard> heard = by_node(result.channel);
    const Match refused = refusal.find(result.output);
    const bool waited = result.end == ChildResult::End::timed_out && !refused;
    const std::string seconds = counted(request_.time_limit.count(), "second");
    for (const std::string& name : step.nodes) {
      const auto node = heard.find(name);
      const bool began = node != heard.end();
      if (began && node->second.ended) {
        reports[name] = report_in(name, node->second.text);
      } else if (waited && began) {
        reports[name] = {name, NodeState::hung, "checkfail started there, but had not finished after " + seconds};
      } else if (waited && (step.nodes.size() == 1 || !heard.empty())) {
        reports[name] = {name, NodeState::hung, "Slurm sent it the task, which had not started after " + seconds};
      } else if (step.nodes.size() > 1) {
        again.push_back({{name}, step.request});
      } else {
        reports[name] = {name, began ? NodeState::untested : NodeState::unavailable,
                         refused ? std::string(refused[1]) : complaint_of(result)};
      }
    }
  }

  const FanOut& request_;
  JobRecord job_;
};

std::optional<JobRecord> own_allocation() {
  const std::string id = environment_variable("SLURM_JOB_ID");
  if (id.empty()) return std::nullopt;
  std::optional<JobRecord> job = is_job_id(id) ? find_current_job(id) : std::nullopt;
  if (!job || !job->live())
    throw Error("SLURM_JOB_ID is '" + id + "', which is not a running job; unset it, and name the nodes with --nodes");
  return job;
}

}  // namespace

std::map<std::string, std::string> outputs_on_nodes(const FanOut& request, const JobRecord& job) {
  std::map<std::optional<int>, Step> steps;
  for (const std::string& node : request.nodes) steps[job.het_group_of(node)].nodes.push_back(node);
  const Launcher launcher(request, job);
  std::vector<std::future<ChildResult>> running;
  running.reserve(steps.size());
  for (const auto& [group, step] : steps)
    running.push_back(std::async(std::launch::async, &Launcher::launch, &launcher, step));
  std::map<std::string, std::string> outputs;
  for (std::future<ChildResult>& step : running) {
    for (auto& [node, heard] : by_node(step.get().channel)) {
      if (heard.ended) outputs[node] = std::move(heard.text);
    }
  }
  return outputs;
}

std::vector<NodeReport> probe_nodes(const FanOut& request) {
  const std::optional<JobRecord> job = own_allocation();
  if (!job && request.nodes.empty())
    throw Error(
        "this is not inside a Slurm allocation; run it under sbatch or salloc, or name nodes with --nodes LIST");
  const std::vector<std::string> names = job && request.nodes.empty() ? job->nodes : request.nodes;
  const std::set<std::string> granted = job ? std::set(job->nodes.begin(), job->nodes.end()) : std::set<std::string>();
  std::map<std::string, SlurmNode> known;
  for (const SlurmNode& node : find_nodes(names)) known[node.name] = node;

  std::map<std::string, NodeReport> reports;
  std::map<std::pair<std::optional<int>, std::vector<std::string>>, std::vector<std::string>> by_request;
  for (const std::string& name : names) {
    const auto node = known.find(name);
    std::string obstacle;
    if (job && !granted.contains(name)) {
      obstacle = "it is not in the allocation of job " + job->id;
    } else if (node == known.end()) {
      if (!job) obstacle = "Slurm has no such node in any partition";
    } else if (const SlurmNode& it = node->second; job ? !it.answers() : !it.takes_jobs()) {
      obstacle = "Slurm reports it as " + it.state + (it.reason.empty() ? "" : " (" + it.reason + ")");
    }
    if (obstacle.empty()) {
      const std::optional<int> group = job ? job->het_group_of(name) : std::nullopt;
      by_request[{group, job ? std::vector<std::string>() : request_for(node->second)}].push_back(name);
    } else {
      reports[name] = {name, NodeState::unavailable, obstacle};
    }
  }
  std::vector<Step> steps;
  steps.reserve(by_request.size());
  for (const auto& [key, nodes] : by_request) steps.push_back({nodes, key.second});
  Launcher(request, job.value_or(JobRecord())).run(steps, reports);

  std::vector<NodeReport> ordered;
  ordered.reserve(names.size());
  for (const std::string& name : names) ordered.push_back(std::move(reports[name]));
  return ordered;
}

}  // namespace checkfail
