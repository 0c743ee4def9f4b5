#include <fmt/format.h>

#include <algorithm>

#include "search/pattern.h"
#include "text/strings.h"
#include "text/time.h"
#include "triage/output/outputs.h"

namespace checkfail::triage {
namespace {

// A spreadsheet runs a cell that begins like a formula, even a quoted one, and rewrites one that looks like a number
// or a date. An apostrophe stops both. In some locales a semicolon also starts a new cell.
std::string text_cell(std::string_view text) {
  static const Pattern formula(R"((^|;)([\s"]*(?:[=+@-]|\xEF\xBC[\x9D\x8B\x8D\xA0])))");  // And their wide forms.
  static const Pattern value(R"((?i)^\s*(?:[$(]?[\d.][\d\s.,:/e+%)-]*|true|false)$)");
  std::string safe = formula.matches(text) ? formula.replace_all(text, R"(\1'\2)") : std::string(text);
  if (value.matches(safe)) safe.insert(0, "'");
  if (safe.find_first_of("\",; ") == std::string::npos) return safe + ",";
  std::string quoted = "\"";
  for (const char c : safe) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + "\",";
}

std::string row_of(const Report& report, std::size_t cause_count, std::size_t fingerprint_count) {
  const Heading& heading = report.heading;
  const bool failed = report.cause != no_failure;
  const bool diagnosed = failed && report.cause != unrecognized;
  const auto own = [](bool known, std::string_view text) { return std::string(known ? text : "") + ","; };
  std::string row = text_cell(report.cause) + own(true, std::to_string(cause_count)) +
                    own(diagnosed, name_of(report.confidence)) + text_cell(report.owner) +
                    own(diagnosed, report.retry ? "yes" : "no") + own(failed, report.fingerprint) +
                    own(failed, std::to_string(fingerprint_count)) + own(failed, report.weak ? "yes" : "no") +
                    text_cell(heading.name) + text_cell(heading.title) + text_cell(heading.url) +
                    text_cell(heading.state) + text_cell(join(heading.labels, ", "));
  row += heading.date ? fmt::format("{},{},", iso_time(heading.date->seconds), heading.date->source) : ",,";
  // With its label, "cuDNN 9.10" does not become 9.1.
  for (std::size_t facet = 0; facet < facet_count; ++facet) {
    const std::string& stated = report.facets.at(facet);
    row += text_cell(stated.empty() || facet == host ? stated : std::string(facet_names.at(facet).label) + stated);
  }
  row += text_cell(report.file) + own(failed, std::to_string(report.line)) + text_cell(report.message);
  row.pop_back();
  return row + "\r\n";
}

}  // namespace

void write_csv(const Triage& triage, const Sink& sink) {
  std::string header =
      "cause,cause_count,confidence,owner,retry,fingerprint,fingerprint_count,fingerprint_weak,name,title,url,state,"
      "labels,date,date_source,";
  for (const FacetName& facet : facet_names) header.append(facet.key).append(",");
  sink(header + "file,line,message\r\n");
  for (const CauseGroup& cause : triage.causes) {
    for (const Group& group : cause.fingerprints) {
      for (const Report* report : group.reports) sink(row_of(*report, cause.reports.size(), group.reports.size()));
    }
  }
  for (const Report* report : triage.harmless) sink(row_of(*report, triage.harmless.size(), 0));
  for (const Unreadable& item : triage.report_set.unreadable) {
    const Report mock{.heading = {.name = item.input}, .cause = std::string(no_failure), .message = item.problem};
    sink("unreadable" + row_of(mock, triage.report_set.unreadable.size(), 0).substr(no_failure.size()));
  }
}

}  // namespace checkfail::triage
