#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands.h"
#include "cli/probing.h"
#include "collect/collector.h"
#include "collect/dump_collector.h"
#include "probing/evidence.h"
#include "probing/launch/environment.h"
#include "report/console.h"
#include "report/markdown_report.h"
#include "report/text_report.h"
#include "slurm/cluster_json.h"
#include "slurm/cluster_text.h"
#include "slurm/host_list.h"
#include "slurm/job_log.h"
#include "slurm/job_samples.h"
#include "stacks/sample_json.h"
#include "text/strings.h"
#include "text/time.h"

namespace checkfail {
namespace {

// A running job that holds the node: this one, or the one that checkfail runs in. Nullopt if there is none.
std::optional<JobRecord> live_allocation(const JobRecord& job, const std::string& node) {
  const auto holds_it = [&](const JobRecord& record) {
    return record.live() && std::find(record.nodes.begin(), record.nodes.end(), node) != record.nodes.end();
  };
  if (holds_it(job)) return job;
  const std::string own = environment_variable("SLURM_JOB_ID");
  const auto record = is_job_id(own) && own != job.id ? find_current_job(own) : std::nullopt;
  return record && holds_it(*record) ? record : std::nullopt;
}

// Returns the probe environment on the job's suspect node, with no results yet.
ProbeReport reach_node(const JobReport& job, const Options& options) {
  if (job.node.empty()) return unreachable("the log does not point at one node");
  try {
    const std::optional<JobRecord> allocation = live_allocation(job.record, job.node);
    if (!allocation) throw Error("no running allocation of this job or this shell includes it");
    Options there = options;
    const std::vector<std::string> srun =
        srun_on({job.node}, allocation->id, allocation->het_group_of(job.node), options.probe_time_limit);
    there.via = trim(shell_line(srun) + " " + options.via);
    ProbeReport report{.environment = chosen_environment(there), .time = current_time()};
    Environment& place = report.environment;
    place.node = job.node;
    place.description = (!options.via.empty()     ? "the environment behind " + options.via
                         : !place.program.empty() ? "the environment of " + place.program
                         : !place.python.empty()  ? "the environment of " + place.python
                                                  : "this shell's environment") +
                        " on " + job.node;
    judge_node(report, options.probe);
    return report;
  } catch (const Error& error) {
    // Drop the advice about --via, since checkfail built this prefix itself.
    static const Pattern unreached(R"(no shell answered there(?: \(.*\))?)");
    const std::string why = error.what();
    const Match said = unreached.find(why);
    return unreachable(job.node + " was not probed: " + (said ? std::string(said[0]) : why));
  }
}

// Returns a command that repeats this diagnosis in an allocation on that node; empty if it would contain control
// characters.
std::string probing_command(const JobReport& job, const JobLog& log, const std::vector<SlurmNode>& nodes,
                            const Options& options) {
  std::vector<std::string> words{"srun", "--nodelist=" + job.node, "--nodes=1", "--ntasks=1", "--time=10"};
  const auto node = std::find_if(nodes.begin(), nodes.end(), [&](const SlurmNode& it) { return it.name == job.node; });
  if (node != nodes.end()) {
    const std::vector<std::string> request = request_for(*node);
    words.insert(words.end(), request.begin(), request.end());
  }
  words.insert(words.end(), {"checkfail", "--slurm-job", options.slurm_job, "--probe"});
  const std::vector<std::string> flags = environment_flags(options);
  words.insert(words.end(), flags.begin(), flags.end());
  // By then scontrol may have forgotten where the output is.
  for (const std::string& file : log.files) words.push_back(std::filesystem::absolute(file));
  const std::string line = shell_line(words);
  const bool plain = std::none_of(line.begin(), line.end(), [](unsigned char c) { return c < ' ' || c == 127; });
  return plain ? line : "";
}

std::vector<SlurmNode> nodes_of(JobRecord& job) {
  try {
    if (!job.nodes.empty()) return find_nodes(job.nodes);
  } catch (const Error& error) {
    job.notes.emplace_back(error.what());
  }
  return {};
}

void note_nodes_out_of_service(JobRecord& job, const std::vector<SlurmNode>& nodes) {
  constexpr std::size_t max_notes = 8;
  for (const SlurmNode& node : nodes) {
    if (!node.takes_jobs() && !node.reason.empty() && job.notes.size() < max_notes)
      job.notes.push_back(fmt::format("{} is now {} ({})", node.name, node.state, node.reason));
  }
}

// A job whose log already tells of a crash or an end needs no look at its stacks.
void add_samples(JobRecord& job, Findings& findings, const Matcher& matcher, const Options& options) {
  const Analysis log_alone(matcher.book(), findings);
  if (findings.failed || (log_alone.origin() != nullptr && log_alone.origin()->ending != Ending::stalled)) return;
  const std::vector<ProcessSample> samples = sample_job(job, options.probe_time_limit);
  if (!samples.empty()) add_job_state(findings, state_of(samples, Context(matcher.book())), matcher);
}

// An error that does not name its GPU gets the one that the kernel names.
void take_gpu(Diagnosis& diagnosis, const JobReport& job) {
  std::set<std::string> buses;
  for (const Xid& xid : job.xids) {
    if (xid.ignored.empty() && xid.host == job.origin_node) buses.insert(xid.bus);
  }
  const bool hardware = !diagnosis.causes.empty() && diagnosis.causes[0].owner == "hardware";
  if (hardware && buses.size() == 1 && diagnosis.site.bus.empty()) diagnosis.site.bus = *buses.begin();
}

}  // namespace

int slurm_job_command(const Options& options) {
  if (options.tee) throw Error("--slurm-job reads the job's output files; leave out --tee");
  const Rulebook book = open_rulebook(options.rule_folders);
  if (options.format == OutputFormat::jsonl) {
    print(to_json_lines(sample_job_here(options.slurm_job, book)));
    return 0;
  }
  const Matcher matcher = make_matcher(book);
  NodeReports saved = options.saved_probes.empty() ? NodeReports() : load_node_reports(options.saved_probes);
  JobReport job{find_job(options.slurm_job)};
  JobLog log = read_job_log(job.record, options.words, options.status, matcher);
  if (job.record.live() && !options.no_probe) add_samples(job.record, log.findings, matcher, options);
  const std::vector<SlurmNode> nodes = nodes_of(job.record);
  note_nodes_out_of_service(job.record, nodes);
  job.record.notes.insert(job.record.notes.end(), saved.notes.begin(), saved.notes.end());

  bool may_probe = false;
  bool reached = false;
  bool xids_added = false;
  ProbeReport probes;
  const auto add_machine_findings = [&](const Analysis& log_alone, Findings& findings) {
    const Diagnosis first = log_alone.conclude();
    place_failure(job, log_alone, first, nodes);
    may_probe = first.origin && !options.no_probe && saved.nodes.empty();
    if (may_probe) probes = reach_node(job, options);
    reached = may_probe && probes.match != EnvironmentMatch::elsewhere;
    if (reached) probes.results = run_probes({"host"}, log_alone.context(), prober_for(probes.environment, options));

    std::vector<Xid> xids = std::move(log.xids);
    for (const NodeReport& node : saved.nodes)
      std::ranges::move(xids_in(node.probes.results, node.name), std::back_inserter(xids));
    std::ranges::move(xids_in(probes.results, job.node), std::back_inserter(xids));
    join_xids(job, std::move(xids), log_alone, first, nodes, log.last_write);
    xids_added = add_xids(findings, job.xids, matcher);
    return xids_added;
  };
  const auto find_probes = [&](const Analysis& analysis) -> ProbeSource {
    // An Xid can point at a different node than the log did.
    if (xids_added) place_failure(job, analysis, analysis.conclude(), nodes);
    if (reached && probes.environment.node != job.node) probes = reach_node(job, options);
    if (const NodeReport* report = report_of(saved.nodes, job.node)) return {.report = report->probes, .saved = true};
    if (!saved.nodes.empty())
      job.record.notes.emplace_back(
          "no saved probe report is from a node that the log points at, so none is used as evidence");
    if (!may_probe) return {};
    return {.report = probes, .prober = prober_for(probes.environment, options)};
  };
  auto [diagnosis, test_findings, analysis] = diagnose(book, log.findings, {add_machine_findings, false, find_probes});
  take_gpu(diagnosis, job);
  const bool worth_probing = !analysis->wanted_probes().empty() || diagnosis.ranks;
  if (!reached && worth_probing && !job.node.empty() && diagnosis.probes.match != EnvironmentMatch::same)
    job.command = probing_command(job, log, nodes, options);

  if (options.format == OutputFormat::json) print(json_report(diagnosis, job));
  if (options.format == OutputFormat::markdown)
    print(markdown_report(diagnosis) + "\n**Slurm**\n\n" + as_code_block(text_report(job, diagnosis, {})));
  if (options.format == OutputFormat::text)
    print(text_report(diagnosis, output_terminal()) + "\n" + text_report(job, diagnosis, output_terminal()));
  return options.exit_code && diagnosis.outcome != Outcome::no_failure ? exit_failure_found : 0;
}

}  // namespace checkfail
