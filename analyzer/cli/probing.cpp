#include "cli/probing.h"

#include <algorithm>
#include <filesystem>

#include "probing/evidence.h"
#include "probing/launch/environment.h"
#include "probing/launch/overlay.h"
#include "probing/launch/probe_runner.h"
#include "probing/launch/via.h"
#include "report/console.h"
#include "text/strings.h"
#include "text/time.h"

namespace checkfail {
namespace {

std::string name_of(const std::string& path) {
  return std::filesystem::path(path).filename();
}

// What was observed while the job ran, as the result of the probe `run`.
ProbeResult account_of(const JobObservations& seen, const std::optional<Process>& process, const GpuUse* gpu) {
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
    findings.emplace_back(killed->second == "true" ? "the OOM killer killed a process in the job's cgroup"
                                                   : "no OOM kill in the job's cgroup");
    if (killed->second == "true") result.status = ProbeStatus::failed;
  }
  if (seen.observations.contains("run.shm_full")) findings.emplace_back("/dev/shm was full");
  if (!loaded.empty()) findings.push_back("it had loaded " + join(loaded, ", "));
  result.detail = findings.empty() ? "nothing unusual while it ran" : join(findings, "; ");
  return result;
}

// Returns the NVML indexes of the GPUs visible in this environment, in CUDA order; empty if unknown.
std::vector<int> granted_gpus(const Prober& prober) {
  ProbeResult result = prober({"devices"});
  std::vector<int> indexes;
  for (const std::string_view index : split(result.observations["devices.indexes"], ',')) {
    if (const auto number = to_integer(index)) indexes.push_back(static_cast<int>(*number));
  }
  return indexes;
}

}  // namespace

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
      return ProbeResult{.id = request.id, .detail = "earlier probes used up the total time limit"};
    StatusLine status(true);
    status.show("checkfail: " + std::string(request.environment.empty() ? "probing " : "trying a fix: ") + request.id);
    return run_probe(program, request, environment, each);
  };
}

Overlay overlay_for(const Environment& environment, const Options& options) {
  if (!options.try_fixes) return {};
  return [=](const OverlayRequest& request, const Inventory& inventory) {
    StatusLine status(true);
    status.show(request.step ? "checkfail: trying " + join(arguments_of(*request.step), " ")
                             : "checkfail: repeating the import");
    return run_overlay(request, inventory, environment);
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

ProbeSource place_probes(const Analysis& analysis, const Environment& chosen, const Options& options,
                         const JobObservations& seen, bool started) {
  if (analysis.origin() == nullptr) return {};
  const std::optional<Process> process = crashed_process(analysis, seen, started);
  const bool named = !options.python.empty() || !options.program.empty() || !options.via.empty();
  const bool reachable = !named && process && process->shares_files;
  ProbeReport report{.environment = reachable ? environment_of(*process) : chosen, .time = current_time()};
  const Prober prober = prober_for(report.environment, options);
  judge_live(report, analysis, options.probe, process, prober);
  ProbeSource source{.prober = prober, .overlay = overlay_for(report.environment, options)};
  if (report.match == EnvironmentMatch::same && options.via.empty() && (started || reachable)) {
    // A job inherits checkfail's variables, and a script may add to them. So only the watched ones are known to be
    // unset.
    for (const std::string& name : analysis.context().book->variables_read()) {
      if (const std::string value = environment_variable(name.c_str()); !value.empty()) source.variables[name] = value;
    }
    if (started) source.variables.emplace("PYTHONFAULTHANDLER", "1");
    for (const auto& [name, value] : report.environment.variables) source.variables[name] = value.value_or("");
    const bool shared = std::ranges::any_of(seen.gpus, [](const auto& gpu) { return gpu.second.others > 0; });
    const GpuUse* gpu = shared && analysis.is_trusted() ? gpu_of_job(analysis, seen, granted_gpus(prober)) : nullptr;
    report.results.push_back(account_of(seen, process, gpu));
  }
  source.report = std::move(report);
  return source;
}

}  // namespace checkfail
