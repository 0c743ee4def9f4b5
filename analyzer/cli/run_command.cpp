#include "cli/commands.h"
#include "job/supervisor.h"
#include "job/watcher.h"
#include "probing/launch/environment.h"
#include "probing/launch/probe_runner.h"
#include "report/console.h"
#include "text/strings.h"

namespace checkfail {
namespace {

ProbeResult sample_gpu(const std::vector<pid_t>& job) {
  std::vector<std::string> pids;
  pids.reserve(job.size());
  for (const pid_t pid : job) pids.push_back(std::to_string(pid));
  // Sample every GPU, since the job may set a different CUDA_VISIBLE_DEVICES.
  const ProbeRequest request{"devices", {{"pids", join(pids, ",")}}, {{"CUDA_VISIBLE_DEVICES", std::nullopt}}};
  return run_probe(find_probe_program(), request, {}, std::chrono::seconds(5));
}

}  // namespace

int run_command(const Options& options, const std::vector<std::string>& command) {
  if (command.empty()) throw Error("specify the command to run, as in `checkfail run -- python train.py`");
  if (options.status != 0 || options.exit_code)
    throw Error("`checkfail run` exits with its command's status; leave out --status and --exit-code");
  // A program that exits before it can be observed is still identified by how it was started.
  const std::optional<Process> as_started = process_to_be(command[0]);
  return supervise(
      command,
      [&](const Job& job) {
        try {
          Watcher watcher([&] { return process_tree(job.pid); }, options.no_probe ? Watcher::GpuSampler() : sample_gpu,
                          as_started);
          return diagnose_command(options, {"-"}, {&watcher, &job}) == options.retry_status;
        } catch (const std::exception& error) {
          print_error("checkfail: " + collapse_space(error.what()) + "\n");
          return false;
        }
      },
      options.retry_status);
}

}  // namespace checkfail
