#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>

#include "cli/commands.h"
#include "report/console.h"
#include "text/strings.h"
#include "triage/output/outputs.h"

namespace checkfail {
namespace {

triage::ReportSet read_with_progress(const Options& options, const std::vector<std::string>& paths,
                                     const Rulebook& book) {
  const bool pasted = std::find(paths.begin(), paths.end(), "-") != paths.end() && isatty(STDIN_FILENO) != 0;
  StatusLine status(!pasted);
  const auto show = [&](const triage::Progress& progress) {
    if (!status.due()) return;
    status.show(fmt::format("checkfail: {} read, at file {} of {}",
                            counted(static_cast<std::int64_t>(progress.reports), "report"), progress.inputs_begun,
                            progress.inputs));
  };
  const auto detail = options.format == OutputFormat::html ? triage::Detail::page : triage::Detail::summary;
  return triage::read_reports(paths, book, {detail, !options.no_redact, options.jobs, show});
}

}  // namespace

int triage_command(const Options& options, const std::vector<std::string>& paths) {
  if (paths.empty())
    throw Error("pass `checkfail triage` directories of logs, archives or issue exports, or - for standard input");
  if (options.probe || !options.saved_probes.empty() || options.status != 0) {
    throw Error(
        "triage runs no probes and reads many crashes; pass --probe, --probes, --python, --program, --via and "
        "--status to `checkfail FILE`");
  }
  const Rulebook book = open_rulebook(options.rule_folders);
  const triage::ReportSet report_set = read_with_progress(options, paths, book);
  const triage::Triage groups = triage::group_reports(report_set, book);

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
  return options.exit_code && !groups.causes.empty() ? exit_failure_found : 0;
}

}  // namespace checkfail
