#include "slurm/job_samples.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "live/processes.h"
#include "live/sampler.h"
#include "probing/launch/environment.h"
#include "slurm/fan_out.h"
#include "stacks/sample_json.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

std::vector<pid_t> processes_of_job(const std::string& job_id) {
  const std::string node = environment_variable("SLURMD_NODENAME");
  const std::string own_step = environment_variable("SLURM_STEP_ID");
  std::vector<pid_t> pids = all_processes();
  std::erase_if(pids, [&](pid_t pid) {
    Values variables = variables_of(pid);
    if (variables["SLURM_JOB_ID"] != job_id || (!node.empty() && variables["SLURMD_NODENAME"] != node)) return true;
    // These are always awake, and do none of the job's work.
    const std::string program = read_proc(pid, "comm");
    return program == "srun" || program == "checkfail" || (!own_step.empty() && variables["SLURM_STEP_ID"] == own_step);
  });
  return pids;
}

}  // namespace

std::vector<ProcessSample> sample_job_here(const std::string& job_id, const Rulebook& book) {
  const auto has_python = [](pid_t pid) {
    return std::ranges::any_of(mappings_of(pid), [](const Mapping& it) { return contains(it.path, "python"); });
  };
  if (std::ranges::none_of(processes_of_job(job_id), has_python)) return {};
  return Sampler(book).sample_repeatedly([&] { return processes_of_job(job_id); });
}

std::vector<ProcessSample> sample_job(JobRecord& job, std::chrono::seconds time_limit) {
  const std::string self = std::filesystem::read_symlink("/proc/self/exe");
  std::map<std::string, std::string> outputs =
      outputs_on_nodes({{self, "--slurm-job", job.id, "--format", "jsonl"}, job.nodes, time_limit}, job);
  std::vector<ProcessSample> all;
  for (const std::string& node : job.nodes) {
    int damaged = 0;
    const bool answered = outputs.contains(node);
    std::vector<ProcessSample> samples = read_samples(outputs[node], damaged);
    if (!answered || damaged > 0 || (samples.empty() && !outputs[node].empty())) {
      const std::string why = !answered     ? "it did not answer"
                              : damaged > 0 ? "its answer was cut"
                                            : clip(outputs[node], 200);
      job.notes.push_back(fmt::format("the job's stacks could not be sampled on {}: {}", node, why));
      return {};
    }
    for (ProcessSample& sample : samples) {
      sample.host = node;
      all.push_back(std::move(sample));
    }
  }
  return all;
}

}  // namespace checkfail
