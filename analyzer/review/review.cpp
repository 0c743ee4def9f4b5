#include "review/review.h"

#include "model/error.h"
#include "report/json_report.h"
#include "review/evidence.h"

namespace checkfail {

// A damaged paste must not cost the diagnosis.
std::optional<ProbeReport> pasted_probes(Findings& findings) {
  try {
    if (!findings.pasted_probes.empty())
      return read_probe_report(findings.pasted_probes, "the pasted probe report was left out");
  } catch (const Error& error) {
    findings.warnings.emplace_back(error.what());
  }
  return std::nullopt;
}

Diagnosis review(const Rulebook& book, Findings& findings) {
  const std::optional<ProbeReport> pasted = pasted_probes(findings);
  const Analysis analysis(book, findings);
  return pasted ? analysis.conclude(judge_saved(*pasted, analysis, true)) : analysis.conclude();
}

}  // namespace checkfail
