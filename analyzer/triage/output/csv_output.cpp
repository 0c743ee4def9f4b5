#include <fmt/format.h>

#include <algorithm>
#include <map>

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

// What is known of a report from other reports, or from the baseline.
struct RowHistory {
  std::string_view status;
  std::string_view returned_after;
  std::string_view solved_in;
};

std::string row_of(const Report& report, std::size_t cause_count, std::size_t fingerprint_count,
                   const RowHistory& history = {}) {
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
  row += text_cell(report.event) + own(true, history.status) + text_cell(history.returned_after) +
         text_cell(history.solved_in) + text_cell(join(heading.nodes, " "));
  row.pop_back();
  return row + "\r\n";
}

void write_rows(const CrashGroup& crash, const CauseGroup& cause, const Sink& sink) {
  std::map<const Report*, std::string_view> solved_in;
  for (const auto& [issue, answers] : crash.solutions) {
    solved_in[issue] = issue->heading.name;
    for (const Report* open : answers) solved_in[open] = issue->heading.name;
  }
  const std::string_view closed = crash.closed && crash.returned > 0 ? crash.closed->name : std::string_view();
  for (const Group& group : crash.fingerprints) {
    for (const Report* report : group.reports)
      sink(row_of(*report, cause.reports.size(), group.reports.size(), {crash.status, closed, solved_in[report]}));
  }
}

// It has no report, so most cells are empty and its counts are 0.
std::string gone_row(const KnownGroup& group) {
  constexpr std::size_t before_message = 10 + facet_count;
  const bool event = !group.fingerprints.contains(group.id);
  return fmt::format("{}0,,,,{}0,{}{}{}gone,,,\r\n", text_cell(group.cause), event ? "," : group.id + ",",
                     std::string(before_message, ','), text_cell(group.message), text_cell(event ? group.id : ""));
}

}  // namespace

void write_csv(const Triage& triage, const Sink& sink) {
  std::string header =
      "cause,cause_count,confidence,owner,retry,fingerprint,fingerprint_count,fingerprint_weak,name,title,url,state,"
      "labels,date,date_source,";
  for (const FacetName& facet : facet_names) header.append(facet.key).append(",");
  sink(header + "file,line,message,event,status,returned_after,solved_in,nodes\r\n");
  for (const CauseGroup& cause : triage.causes) {
    for (const CrashGroup& crash : cause.crashes) write_rows(crash, cause, sink);
  }
  for (const KnownGroup* group : triage.gone) sink(gone_row(*group));
  for (const Report* report : triage.harmless) sink(row_of(*report, triage.harmless.size(), 0));
  for (const Unreadable& item : triage.report_set.unreadable) {
    const Report mock{.heading = {.name = item.input}, .cause = std::string(no_failure), .message = item.problem};
    sink("unreadable" + row_of(mock, triage.report_set.unreadable.size(), 0).substr(no_failure.size()));
  }
}

}  // namespace checkfail::triage
