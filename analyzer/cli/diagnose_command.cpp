#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "cli/commands.h"
#include "cli/github_step.h"
#include "cli/probing.h"
#include "collect/collector.h"
#include "collect/dump_collector.h"
#include "diagnose/frames.h"
#include "job/stall_watcher.h"
#include "live/native_frames.h"
#include "probing/evidence.h"
#include "probing/launch/environment.h"
#include "report/console.h"
#include "report/headline.h"
#include "report/json_report.h"
#include "report/markdown_report.h"
#include "report/text_report.h"
#include "slurm/node_report.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

// Freeing the rules would take a tenth of a small log's time. A process diagnoses one crash, so they are leaked.
const Rulebook& open_until_exit(const std::vector<std::string>& folders) {
  static const Rulebook* const kept = new Rulebook(open_rulebook(folders));
  return *kept;
}

// Of several nodes' reports, only that of the origin's host can say anything about the crash.
ProbeSource saved_for(const std::vector<NodeReport>& nodes, const Analysis& analysis) {
  const NodeReport* node = nodes.size() == 1 ? nodes.data() : report_of(nodes, analysis.site().host);
  if (node != nullptr) return {.report = node->probes, .saved = true};
  ProbeReport report = unreachable("none of the saved reports is known to be from the origin's host");
  report.results = skip_probes(analysis.wanted_probes(), *analysis.context().book, report.reason);
  return {std::move(report)};
}

Findings read_logs(const std::vector<std::string>& paths, const Matcher& matcher, StandardInput input,
                   StallWatcher* stalls) {
  const bool beside_a_job = input != StandardInput::log;
  const bool from_stdin = std::find(paths.begin(), paths.end(), "-") != paths.end();
  const bool pasted = from_stdin && isatty(STDIN_FILENO) != 0;
  if (pasted)
    print_error(
        "checkfail: waiting for a log; paste it, then press Ctrl-D on a new line (or see `checkfail --help`)\n");
  StatusLine status(!beside_a_job && !pasted);
  std::uint64_t total = 0;
  const auto progress = [&](std::size_t bytes) {
    total += bytes;
    if (total >> 20U > 0 && status.due()) status.show(fmt::format("checkfail: {} MiB read", total >> 20U));
  };
  const auto heard = [&] {
    if (stalls != nullptr) stalls->heard_output();
  };
  return collect(paths, matcher, {.standard_input = input, .progress = progress, .heard = heard});
}

bool was_granted_a_gpu() {
  const std::string visible = environment_variable("CUDA_VISIBLE_DEVICES");
  return !visible.empty() && !visible.starts_with('-') && visible != "NoDevFiles";
}

// A job can exit with 0 and still have been of no use.
void warn_of_silent_failure(const Result& result) {
  const Context context = result.analysis->context();
  for (const Judgement& judgement : result.analysis->judged()) {
    const bool on_cpu = was_granted_a_gpu() && context.look_up("falls-back-to-cpu", judgement.signature_id());
    if (!on_cpu && !judgement.event->diverged) continue;
    return print_error(fmt::format("checkfail: the job exited with 0, but {}: {}\n",
                                   on_cpu ? "it was given a GPU and fell back to the CPU"
                                          : "its loss or gradient norm stayed NaN or infinite from this step on",
                                   clip(collapse_space(first_line(*judgement.event)), 200)));
  }
}

std::unique_ptr<StallWatcher> watch_for_stalls(const Job& job, const Matcher& matcher, const Options& options,
                                               std::atomic<int>& exit_status) {
  const auto report = [&](const JobState& state) {
    Findings findings{.empty = false};
    add_job_state(findings, state, matcher);
    findings.warnings.emplace_back(options.stall_kill ? "--stall-kill now ends the job" : "the job is still running");
    exit_status = print_diagnosis(diagnose(matcher.book(), findings).diagnosis, options, true);
  };
  return std::make_unique<StallWatcher>(job.pid, matcher.book(), ProcessAccess(std::move(*job.ancestor)),
                                        StallWatcher::Alarm{options.stall, report, options.stall_kill});
}

// This comes after the diagnosis, so that causes and fingerprints are the same as from the log alone.
void name_frames(Diagnosis& diagnosis, const JobObservations& seen, const Rulebook& book) {
  if (!diagnosis.origin || !name_native_frames(diagnosis.origin->frames, seen)) return;
  diagnosis.key_frame.reset();
  read_frames(diagnosis, {}, Context(book));
}

}  // namespace

int print_diagnosis(const Diagnosis& diagnosis, const Options& options, bool after_output) {
  if (options.format == OutputFormat::json) print(json_report(diagnosis));
  if (options.format == OutputFormat::markdown) print(markdown_report(diagnosis));
  if (options.format == OutputFormat::github) report_to_github(diagnosis);
  if (options.format == OutputFormat::text)
    print((after_output ? "\n" : "") + text_report(diagnosis, output_terminal()));
  if (options.retry_status != 0 && can_retry(diagnosis)) return options.retry_status;
  return options.exit_code && diagnosis.outcome != Outcome::no_failure ? exit_failure_found : 0;
}

int diagnose_command(const Options& options, const std::vector<std::string>& paths, const LiveJob& job) {
  // Check all arguments before consuming the log, which may be a pipe.
  const Rulebook& book = open_until_exit(options.rule_folders);
  const Environment environment = chosen_environment(options);
  if (options.saved_probes == "-" && std::find(paths.begin(), paths.end(), "-") != paths.end())
    throw Error("the log and --probes cannot both come from standard input; put one in a file");
  NodeReports saved = options.saved_probes.empty() ? NodeReports() : load_node_reports(options.saved_probes);

  const Matcher matcher = make_matcher(book);
  const bool started = job.started != nullptr;
  std::atomic<int> stall_status = 0;
  const auto stalls = started ? watch_for_stalls(*job.started, matcher, options, stall_status) : nullptr;
  Findings findings = read_logs(paths, matcher,
                                started       ? StandardInput::job_output
                                : options.tee ? StandardInput::live_pipe
                                              : StandardInput::log,
                                stalls.get());
  const int status = started ? job.started->status() : options.status;
  const JobState last_state = started ? stalls->finish() : JobState();
  if (started && stalls->killed()) return stall_status;  // That was reported.
  if (started && status == 0) {
    warn_of_silent_failure(diagnose(book, findings, {.use_pasted_probes = false}));
    return 0;
  }
  if (last_state.stall) add_job_state(findings, last_state, matcher);
  if (status != 0) add_exit_status(findings, status, matcher);
  findings.warnings.insert(findings.warnings.end(), saved.notes.begin(), saved.notes.end());
  const JobObservations seen = job.watcher != nullptr ? job.watcher->finish() : JobObservations();

  const auto find_probes = [&](const Analysis& analysis) {
    if (!saved.nodes.empty()) return saved_for(saved.nodes, analysis);
    return options.no_probe ? ProbeSource() : place_probes(analysis, environment, options, seen, started);
  };
  const Request request{.use_pasted_probes = saved.nodes.empty() && !options.probe && !started,
                        .find_probes = find_probes};
  Diagnosis diagnosis = diagnose(book, findings, request).diagnosis;
  name_frames(diagnosis, seen, book);
  return print_diagnosis(diagnosis, options, started || options.tee);
}

}  // namespace checkfail
