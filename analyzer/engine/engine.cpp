#include "engine/engine.h"

#include "diagnose/trial.h"
#include "model/error.h"
#include "probing/evidence.h"
#include "report/json_report.h"

namespace checkfail {
namespace {

// A malformed pasted probe report must not prevent the diagnosis.
std::optional<ProbeReport> pasted_probes(Findings& findings) {
  try {
    if (!findings.pasted_probes.empty())
      return read_probe_report(findings.pasted_probes, "a probe report in the text was left out");
  } catch (const Error& error) {
    findings.warnings.emplace_back(error.what());
  }
  return std::nullopt;
}

// Runs, or skips, the probes that the log calls for and the report lacks, and tries the fixes.
Diagnosis conclude_with_probes(const Analysis& analysis, ProbeReport report, const Prober& prober) {
  std::vector<std::string> ids = analysis.wanted_probes();
  std::erase_if(ids, [&](const std::string& id) { return find_rule(report.results, id) != nullptr; });
  if (analysis.origin() == nullptr || (ids.empty() && report.results.empty())) return analysis.conclude();
  if (!ids.empty()) check_interpreter(report, analysis, prober);

  const Context context = analysis.context();
  const std::vector<ProbeResult> results = report.match == EnvironmentMatch::elsewhere
                                               ? skip_probes(ids, *context.book, report.reason)
                                               : run_probes(ids, context, prober);
  report.results.insert(report.results.end(), results.begin(), results.end());
  Diagnosis diagnosis = analysis.conclude(std::move(report));
  try_fixes(diagnosis.causes, context, prober);
  return diagnosis;
}

Diagnosis conclude(const Analysis& analysis, ProbeSource source) {
  if (source.saved) return analysis.conclude(judge_saved(std::move(source.report), analysis));
  if (source.prober) return conclude_with_probes(analysis, std::move(source.report), source.prober);
  return analysis.conclude(std::move(source.report));
}

}  // namespace

Result diagnose(const Rulebook& book, Findings& findings, const Request& request) {
  const std::optional<ProbeReport> pasted = request.use_pasted_probes ? pasted_probes(findings) : std::nullopt;
  auto analysis = std::make_unique<Analysis>(book, findings);
  if (request.add_machine_findings && request.add_machine_findings(*analysis, findings))
    analysis = std::make_unique<Analysis>(book, findings);

  Diagnosis diagnosis = pasted
                            ? analysis->conclude(judge_saved(*pasted, *analysis, true))
                            : conclude(*analysis, request.find_probes ? request.find_probes(*analysis) : ProbeSource());
  return {std::move(diagnosis), std::move(analysis)};
}

}  // namespace checkfail
