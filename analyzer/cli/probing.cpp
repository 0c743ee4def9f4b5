#include "cli/probing.h"

#include <algorithm>
#include <filesystem>

#include "console/console.h"
#include "diagnose/trial.h"
#include "machine/environment.h"
#include "machine/probe_runner.h"
#include "machine/via.h"
#include "review/evidence.h"
#include "text/strings.h"

namespace checkfail {
namespace {

std::string name_of(const std::string& path) {
  return std::filesystem::path(path).filename();
}

// What the job itself showed, as the result of the probe `run`.
ProbeResult account_of(const Sighting& seen, const std::optional<Process>& process, const GpuUse* gpu) {
  ProbeResult result{"run", ProbeStatus::passed, seen.observations};
  if (gpu != nullptr) {
    result.observations["run.gpu_others"] = std::to_string(gpu->others);
    result.observations["run.gpu_total"] = std::to_string(gpu->total);
    result.observations["run.gpu_holders"] = gpu->holders;
  }
  std::vector<std::string> loaded;
  for (const std::string& path : process ? process->libraries : std::set<std::string>()) {
    for (const std::string library : {"cuda", "cudart", "cudnn", "cublas", "nccl"}) {
      if (name_of(path).starts_with("lib" + library + ".so") &&
          result.observations.emplace("run.loaded_" + library, path).second)
        loaded.push_back(path);
    }
  }
  std::vector<std::string> findings;
  if (const auto killed = seen.observations.find("run.oom_killed"); killed != seen.observations.end()) {
    findings.emplace_back(killed->second == "true" ? "the OOM killer struck in its cgroup"
                                                   : "no OOM kill in its cgroup");
    if (killed->second == "true") result.status = ProbeStatus::failed;
  }
  if (seen.observations.contains("run.shm_full")) findings.emplace_back("/dev/shm was full");
  if (!loaded.empty()) findings.push_back("it had loaded " + join(loaded, ", "));
  result.detail = findings.empty() ? "nothing of note while it ran" : join(findings, "; ");
  return result;
}

// NVML's indexes of the GPUs that the environment's variables leave, in CUDA's order. Empty if they are not known.
std::vector<int> granted_gpus(const Prober& prober) {
  ProbeResult result = prober({"devices"});
  std::vector<int> indexes;
  for (const std::string_view index : split(result.observations["devices.indexes"], ',')) {
    if (const auto number = to_integer(index)) indexes.push_back(static_cast<int>(*number));
  }
  return indexes;
}

bool has_framework(const Analysis& analysis, const Prober& prober) {
  const Context context = analysis.context();
  const FrameworkRule* framework = find_rule(context.book->frameworks, context.framework);
  return prober({.id = "framework.build", .frameworks = {framework->files}}).observations.contains("build.framework");
}

}  // namespace

std::vector<std::string> import_path_of(const Prober& prober) {
  ProbeResult result = prober({"interpreter"});
  std::vector<std::string> folders;
  for (const std::string_view folder : split(result.observations["path"], '\n')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

Environment chosen_environment(const Options& options) {
  return options.via.empty() ? find_environment(options.python, options.program)
                             : find_environment_via(options.via, options.python, options.program);
}

Prober prober_for(const Environment& environment, const Options& options) {
  using Clock = std::chrono::steady_clock;
  const std::chrono::seconds each = options.probe_time_limit;
  const Clock::time_point deadline = Clock::now() + time_limits_in_all * each;
  return [=, program = find_probe_program()](const ProbeRequest& request) {
    if (Clock::now() + each > deadline)
      return ProbeResult{.id = request.id, .detail = "the probes before it used up the time"};
    StatusLine status(true);
    status.show("checkfail: " + std::string(request.environment.empty() ? "probing " : "trying a fix: ") + request.id);
    return run_probe(program, request, environment, each);
  };
}

std::vector<std::string> environment_flags(const Options& options) {
  std::vector<std::string> words;
  const auto add = [&](const std::string& flag, const std::string& value) {
    if (!value.empty()) words.push_back(flag + "=" + value);
  };
  add("--python", options.python);
  add("--program", options.program);
  add("--via", options.via);
  for (const std::string& folder : options.rule_folders) add("--rules", std::filesystem::absolute(folder));
  return words;
}

Diagnosis conclude_with_probes(const Analysis& analysis, ProbeReport report, const Options& options) {
  std::vector<std::string> ids = analysis.wanted_probes();
  std::erase_if(ids, [&](const std::string& id) { return find_rule(report.results, id) != nullptr; });
  if (analysis.origin() == nullptr || (ids.empty() && report.results.empty())) return analysis.conclude();
  const Prober prober = prober_for(report.environment, options);
  if (report.standing == Standing::same && !ids.empty()) {
    Environment& environment = report.environment;
    if (!environment.python.empty() && names_python_files(analysis)) environment.import_path = import_path_of(prober);
    report.reason = why_another_python(analysis, environment, environment.via.empty());
    if (!report.reason.empty()) {
      report.standing = Standing::elsewhere;
      report.results.clear();
    }
  }
  const Context context = analysis.context();
  const std::vector<ProbeResult> results = report.standing == Standing::elsewhere
                                               ? skip_probes(ids, *context.book, report.reason)
                                               : run_probes(ids, context, prober);
  report.results.insert(report.results.end(), results.begin(), results.end());
  Diagnosis diagnosis = analysis.conclude(std::move(report));
  try_fixes(diagnosis.causes, context, prober);
  return diagnosis;
}

ProbeReport place_probes(const Analysis& analysis, const Environment& chosen, const Options& options,
                         const Sighting& seen, bool started) {
  if (analysis.origin() == nullptr) return {};
  const std::optional<Process> process = crashed_process(analysis, seen, started);
  const bool named = !options.python.empty() || !options.program.empty() || !options.via.empty();
  const bool reachable = !named && process && process->shares_files;
  ProbeReport report{.environment = reachable ? environment_of(*process) : chosen, .time = current_time()};
  if (!options.probe) report.reason = why_another_machine(analysis, report.environment, true);
  if (!options.probe && process && !process->shares_files)
    report.reason = "it ran in a container; reach that with --via";

  const Prober prober = prober_for(report.environment, options);
  const bool may_probe = analysis.is_trusted();
  const auto is_installed = [&] { return may_probe && has_framework(analysis, prober); };
  if (!report.reason.empty()) {
    report.standing = Standing::elsewhere;
  } else {
    const bool same = options.probe || (reachable && is_own_error(analysis, *process, is_installed));
    report.standing = same ? Standing::same : Standing::unknown;
  }
  if (report.standing != Standing::same || !options.via.empty() || !(started || reachable)) return report;

  const bool shared = std::ranges::any_of(seen.gpus, [](const auto& gpu) { return gpu.second.others > 0; });
  const GpuUse* gpu = shared && may_probe ? gpu_of_job(analysis, seen, granted_gpus(prober)) : nullptr;
  report.results.push_back(account_of(seen, process, gpu));
  return report;
}

}  // namespace checkfail
