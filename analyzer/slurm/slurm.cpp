#include "slurm/slurm.h"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "model/error.h"
#include "search/pattern.h"
#include "slurm/host_list.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

// "gpu:a100:4(S:0-1),gpu:2,shard:16".
int gpus_in(std::string_view resources) {
  static const Pattern gpu(R"((?:^|,)gpu(?::[^:,(]+)*:(\d{1,4})\b)");
  std::int64_t count = 0;
  for (Match match = gpu.find(resources); match; match = gpu.find(resources, match.end()))
    count += to_integer(match[1]).value_or(0);
  return static_cast<int>(count);
}

}  // namespace

std::string shell_line(const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  quoted.reserve(words.size());
  for (const std::string& word : words) quoted.push_back(shell_quote(word));
  return join(quoted, " ");
}

ChildResult run_slurm(const std::vector<std::string>& words, std::chrono::seconds time_limit) {
  ChildRequest request{.command = {"/bin/sh", "-c", R"(exec "$@" >&3 3>&-)", "sh"},
                       .environment = {{"SLURM_TIME_FORMAT", "%s"}},
                       .time_limit = time_limit,
                       .max_channel_bytes = 256UL << 20U,
                       .grace = std::chrono::seconds(3)};
  request.command.insert(request.command.end(), words.begin(), words.end());
  return run_child(request);
}

bool succeeded(const ChildResult& result) {
  return result.end == ChildResult::End::exited && result.code == 0;
}

std::string complaint_of(const ChildResult& result) {
  if (result.end == ChildResult::End::timed_out) return "it timed out";
  const std::string said = collapse_space(result.output.empty() ? result.channel.substr(0, 1000) : result.output);
  return said.empty() ? "it ended with status " + std::to_string(result.code) : clip(said, 300);
}

bool SlurmNode::answers() const {
  static const Pattern gone(R"(^(?:down|future|unknown|inval|power)|[*~#%^]$)");
  return !gone.matches(state);
}

bool SlurmNode::takes_jobs() const {
  return answers() && !state.starts_with("drain") && !state.starts_with("fail") && !state.starts_with("reboot");
}

std::vector<SlurmNode> parse_nodes(std::string_view sinfo_output) {
  static const Pattern row(R"(^([^|]+)\|([^|]*)\|([^|]*)\|([^|*]*)(\*?)\|([^|]*)\|(.*)$)");
  std::vector<SlurmNode> nodes;
  std::map<std::string, std::size_t> known;
  for (const std::string_view line : split(sinfo_output, '\n')) {
    const Match match = row.find(line);
    if (!match) continue;
    SlurmNode node{std::string(match[1]), std::string(match[2]), std::string(match[3]),
                   std::string(match[4]), gpus_in(match[6]),     match[7] == "none" ? "" : std::string(match[7])};
    const auto [entry, fresh] = known.emplace(node.name, nodes.size());
    if (fresh) {
      nodes.push_back(std::move(node));
    } else if (!match[5].empty()) {
      nodes[entry->second] = std::move(node);
    }
  }
  return nodes;
}

std::vector<SlurmNode> find_nodes(const std::vector<std::string>& names) {
  const ChildResult answer = run_slurm(
      {"sinfo", "--noheader", "--Node", "--all", "--format=%N|%n|%T|%P|%G|%E", "--nodes=" + compress_hosts(names)});
  if (!succeeded(answer))
    throw Error("sinfo failed: " + complaint_of(answer) + "; run this where Slurm's commands work");
  return parse_nodes(answer.channel);
}

std::vector<std::string> srun_on(const std::vector<std::string>& nodes, const std::string& job,
                                 std::optional<int> het_group, std::chrono::seconds time_limit) {
  std::vector<std::string> words{"env"};
  // A job's script inherits these for its own tasks. They would divert the output, or hide GPUs from the one task.
  for (const char* name : {"SLURM_LABELIO", "SLURM_STDINMODE", "SLURM_STDOUTMODE", "SLURM_STDERRMODE",
                           "SLURM_UNBUFFEREDIO", "SLURM_HOSTFILE", "SLURM_DISTRIBUTION", "SLURM_NTASKS_PER_GPU",
                           "SLURM_GPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SLURM_CPUS_PER_TASK", "SLURM_GPU_BIND"})
    words.insert(words.end(), {"-u", name});
  const std::string count = std::to_string(nodes.size());
  // The time limit cleans up the step if checkfail is killed.
  const auto minutes = std::chrono::ceil<std::chrono::minutes>(time_limit).count() + 1;
  words.insert(words.end(),
               {"srun", "--job-name=checkfail", "--nodelist=" + compress_hosts(nodes), "--nodes=" + count,
                "--ntasks=" + count, "--ntasks-per-node=1", "--time=" + std::to_string(minutes), "--immediate=5",
                "--kill-on-bad-exit=0", "--wait=0", "--mpi=none", "--cpu-bind=none", "--export=ALL"});
  if (!job.empty()) words.insert(words.end(), {"--jobid=" + job, "--overlap"});
  if (het_group) words.push_back("--het-group=" + std::to_string(*het_group));
  return words;
}

std::vector<std::string> request_for(const SlurmNode& node) {
  const auto any_set = [](std::initializer_list<const char*> names) {
    return std::any_of(names.begin(), names.end(), [](const char* name) { return std::getenv(name) != nullptr; });
  };
  std::vector<std::string> words;
  if (!node.partition.empty() && !any_set({"SLURM_PARTITION"})) words.push_back("--partition=" + node.partition);
  if (node.gpus > 0 && !any_set({"SLURM_GRES", "SLURM_GPUS", "SLURM_GPUS_PER_NODE"}))
    words.push_back("--gres=gpu:" + std::to_string(node.gpus));
  return words;
}

}  // namespace checkfail
