#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands.h"
#include "cli/probing.h"
#include "diagnose/causes.h"
#include "diagnose/package_trial.h"
#include "diagnose/trial.h"
#include "probing/evidence.h"
#include "probing/launch/environment.h"
#include "report/console.h"
#include "report/json_report.h"
#include "report/markdown_report.h"
#include "report/text_report.h"
#include "slurm/cluster_json.h"
#include "slurm/cluster_text.h"
#include "slurm/fan_out.h"
#include "slurm/host_list.h"
#include "text/strings.h"
#include "text/time.h"

namespace checkfail {
namespace {

// Time for srun to start its tasks, and for checkfail to load on a busy file server.
constexpr std::chrono::seconds launch_time(15);

// Tries the first cause that has a package fix, against the import that the probes saw fail.
void try_packages(std::vector<Cause>& causes, ProbeReport& report, const Context& context, const Overlay& overlay) {
  const auto has_package_fix = [](const Cause& cause) { return !cause.fixes.empty() && cause.fixes[0].packages; };
  const auto cause = std::ranges::find_if(causes, has_package_fix);
  if (cause == causes.end() || !context.inventory().complete) {
    report.notes.emplace_back("--try had no package fix to test");
    return;
  }
  const auto module = context.get("probe.imports.module");
  const std::vector<std::string> notes =
      try_package_fixes(*cause, module ? std::vector{Import{*module}} : std::vector<Import>(), context, overlay);
  report.notes.insert(report.notes.end(), notes.begin(), notes.end());
}

int probe_here(const Options& options, const Rulebook& book, const std::vector<std::string>& ids) {
  Context context(book);
  ProbeReport report{
      .environment = chosen_environment(options), .time = current_time(), .match = EnvironmentMatch::same};
  const Prober any = prober_for(report.environment, options);
  const Prober prober = [&](const ProbeRequest& request) {
    const ProbeRule* rule = find_rule(book.probes, request.id);
    if (options.passive && rule != nullptr && rule->makes_context)
      return ProbeResult{.id = request.id, .detail = "it would create a CUDA context, and --passive is set"};
    return any(request);
  };
  if (!report.environment.python.empty()) report.environment.import_path = import_path_of(prober);
  report.results = run_probes(ids, context, prober);
  report.notes = book.notes;

  Values observations = observations_of(report.results);
  context.framework = observations["build.framework"];
  context.interpreter = report.environment.python;
  context.observations = &observations;
  const ProbeResult* packages = find_rule(report.results, "packages");
  const std::optional<Inventory> inventory =
      packages != nullptr && went_wrong(*packages) ? all_packages(prober) : std::nullopt;
  if (inventory) context.packages = &*inventory;
  std::vector<Cause> causes = causes_shown_by_probes(context);
  if (options.try_fixes) try_packages(causes, report, context, overlay_for(report.environment, options));
  // The reader of a JSONL line recomputes its causes, so the result of trying a fix would be lost.
  if (options.format != OutputFormat::jsonl) try_fixes(causes, context, prober);

  if (options.format == OutputFormat::jsonl) {
    const Environment& place = report.environment;
    print(node_line({.name = place.node.empty() ? place.host : place.node, .probes = report, .causes = causes}));
  }
  if (options.format == OutputFormat::json) print(json_report(report, causes));
  if (options.format == OutputFormat::markdown) print(markdown_report(report, causes));
  if (options.format == OutputFormat::text) print(text_report(report, causes, output_terminal()));
  return options.exit_code && std::any_of(report.results.begin(), report.results.end(), went_wrong) ? exit_failure_found
                                                                                                    : 0;
}

NodeReports probe_through_slurm(const Options& options, const Rulebook& book, const std::vector<std::string>& ids) {
  const auto planned = static_cast<int>(skip_probes(ids, book, "").size());
  FanOut request{.command = {std::filesystem::read_symlink("/proc/self/exe"), "probe", "--format=jsonl",
                             "--probe-timeout=" + std::to_string(options.probe_time_limit.count())},
                 .nodes = expand_hosts(options.nodes),
                 .time_limit = std::min(planned, time_limits_in_all) * options.probe_time_limit + launch_time};
  const std::vector<std::string> shared = environment_flags(options);
  request.command.insert(request.command.end(), shared.begin(), shared.end());
  if (options.passive) request.command.emplace_back("--passive");
  request.command.insert(request.command.end(), ids.begin(), ids.end());
  StatusLine status(true);
  status.show("checkfail: probing the nodes through srun");
  return {probe_nodes(request)};
}

NodeReports saved_nodes(const Options& options) {
  NodeReports reports = load_node_reports(options.saved_probes);
  for (const std::string& name : expand_hosts(options.nodes)) {
    if (report_of(reports.nodes, name) == nullptr)
      reports.nodes.push_back({name, NodeState::untested, "the input has no report from this node"});
  }
  return reports;
}

int report_nodes(NodeReports reports, const Rulebook& book, const Options& options) {
  const bool damaged = reports.damaged;
  const Comparison comparison = compare_nodes(std::move(reports), book);
  if (options.format == OutputFormat::jsonl) {
    for (const NodeReport& node : comparison.nodes) print(node_line(node));
    for (const std::string& note : comparison.notes) print_error("checkfail: " + note + "\n");
  }
  if (options.format == OutputFormat::json) print(json_report(comparison));
  if (options.format == OutputFormat::markdown) print(as_code_block(text_report(comparison, {})));
  if (options.format == OutputFormat::text) print(text_report(comparison, output_terminal()));
  const bool all_well = std::all_of(comparison.nodes.begin(), comparison.nodes.end(),
                                    [](const NodeReport& node) { return node.state == NodeState::ok; });
  return options.exit_code && (damaged || !all_well) ? exit_failure_found : 0;
}

}  // namespace

int probe_command(const Options& options, const std::vector<std::string>& operands) {
  if (options.no_probe) throw Error("`checkfail probe` cannot be used with --no-probe; leave it out");
  const bool saved = !options.saved_probes.empty();
  if (saved && (options.slurm || options.passive || !operands.empty()))
    throw Error("--probes compares saved reports and runs no probes; leave out --slurm, --passive and the probe ids");
  if (!options.nodes.empty() && !saved && !options.slurm) throw Error("--nodes needs --slurm or --probes; add one");
  const Rulebook book = open_rulebook(options.rule_folders);
  const std::vector<std::string> known = ids_of(book.probes);
  for (const std::string& id : operands) {
    if (find_rule(book.probes, id) != nullptr) continue;
    const std::string hint = suggestion(id, known);
    throw Error(fmt::format("unknown probe '{}'{}", id, hint.empty() ? "; the probes are " + join(known, ", ") : hint));
  }
  const std::vector<std::string>& ids = operands.empty() ? known : operands;
  if (!saved && !options.slurm) return probe_here(options, book, ids);
  return report_nodes(saved ? saved_nodes(options) : probe_through_slurm(options, book, ids), book, options);
}

}  // namespace checkfail
