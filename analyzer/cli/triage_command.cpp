#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "cli/commands.h"
#include "report/console.h"
#include "slurm/job_list.h"
#include "slurm/job_triage.h"
#include "text/strings.h"
#include "triage/output/outputs.h"
#include "triage/since.h"

namespace checkfail {
namespace {

void check_triage_options(const Options& options, const std::vector<std::string>& paths) {
  if (options.slurm && !options.slurm_job.empty())
    throw Error("--slurm takes a period's jobs, and --slurm-job those that you name; pass only one");
  if (!options.slurm && (options.all_users || !options.nodes.empty()))
    throw Error("--all-users and --nodes choose among a period's jobs; add --slurm");
  if (paths.empty() && !options.slurm && options.slurm_job.empty())
    throw Error("pass `checkfail triage` directories of logs, archives or issue exports, or - for standard input");
  if (options.baseline == "-" && std::ranges::count(paths, "-") > 0)
    throw Error("the baseline and the reports cannot both come from standard input; put one in a file");
  if (options.probe || !options.saved_probes.empty() || options.status != 0) {
    throw Error(
        "triage runs no probes and reads many crashes; pass --probe, --probes, --python, --program, --via and "
        "--status to `checkfail FILE`");
  }
}

triage::ReportSet read_with_progress(const Options& options, const std::vector<std::string>& paths,
                                     std::optional<std::int64_t> since, const Rulebook& book) {
  const bool pasted = std::find(paths.begin(), paths.end(), "-") != paths.end() && isatty(STDIN_FILENO) != 0;
  StatusLine status(!pasted);
  const auto show = [&](const triage::Progress& progress) {
    if (!status.due()) return;
    status.show(fmt::format("checkfail: {} read, at file {} of {}",
                            counted(static_cast<std::int64_t>(progress.reports), "report"), progress.inputs_begun,
                            progress.inputs));
  };
  const auto detail = options.format == OutputFormat::html ? triage::Detail::page : triage::Detail::summary;
  const triage::ReadOptions reading{detail, !options.no_redact, options.jobs, show, options.baseline};
  if (options.slurm)
    return read_jobs(find_jobs_since(since.value_or(0), options.all_users, options.nodes), paths, book, reading);
  if (!options.slurm_job.empty()) return read_jobs(find_jobs(options.slurm_job), paths, book, reading);
  return triage::read_reports(paths, book, reading);
}

}  // namespace

int triage_command(const Options& options, const std::vector<std::string>& paths) {
  check_triage_options(options, paths);
  std::optional<std::int64_t> since;
  if (!options.since.empty() || options.slurm)
    since = triage::parse_since(options.since.empty() ? "1d" : options.since, std::time(nullptr));
  std::optional<triage::Baseline> baseline;
  if (!options.baseline.empty()) baseline = triage::read_baseline(options.baseline, !options.no_redact);
  const Rulebook book = open_rulebook(options.rule_folders);
  const triage::ReportSet report_set = read_with_progress(options, paths, since, book);
  const triage::Triage groups = triage::group_reports(report_set, book, since, baseline ? &*baseline : nullptr);

  constexpr std::size_t block = 1UL << 16U;
  std::string pending;
  const triage::Sink sink = [&](std::string_view text) {
    pending += text;
    if (pending.size() < block) return;
    print(pending);
    pending.clear();
  };
  if (options.format == OutputFormat::text) write_text(groups, output_terminal(), sink);
  if (options.format == OutputFormat::markdown) write_markdown(groups, sink);
  if (options.format == OutputFormat::json) write_json(groups, sink);
  if (options.format == OutputFormat::csv) write_csv(groups, sink);
  if (options.format == OutputFormat::html) write_html(groups, sink);
  print(pending);
  if (options.format == OutputFormat::csv) {
    for (const std::string& note : report_set.notes) print_error("checkfail: " + note + "\n");
  }
  const auto fails = [&](const triage::CrashGroup& crash) { return !baseline || crash.alarming; };
  return options.exit_code && groups.count_crashes(fails) > 0 ? exit_failure_found : 0;
}

}  // namespace checkfail
