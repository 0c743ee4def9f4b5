#include <fmt/format.h>

#include <algorithm>

#include "report/markdown.h"
#include "search/pattern.h"
#include "text/strings.h"
#include "text/utf8.h"
#include "triage/output/outputs.h"
#include "triage/output/phrases.h"

namespace checkfail::triage {
namespace {

constexpr std::size_t max_markdown_fingerprints = 10;
constexpr std::size_t max_markdown_links = 5;

// Unlike markdown::code() it does not redact, since the user's redaction setting was applied on input.
std::string verbatim(std::string_view text) {
  std::string ticks = "`";
  while (contains(text, ticks)) ticks += '`';
  return text.empty() ? "" : fmt::format("{} {} {}", ticks, text, ticks);
}

// A "|" ends a table cell even inside a code span.
std::string cell(std::string_view text) {
  static const Pattern bar(R"(\\*\|)");
  return " " + bar.replace_all(text, R"(\\|)") + " |";
}

std::string links_of(const std::vector<const Report*>& reports) {
  std::vector<std::string> links;
  for (std::size_t i = 0; i < reports.size() && i < max_markdown_links; ++i) {
    const Heading& heading = reports[i]->heading;
    const std::string name = verbatim(heading.name);
    links.push_back(heading.url.empty() ? name : fmt::format("[{}](<{}>)", name, heading.url));
  }
  const std::size_t rest = reports.size() - links.size();
  return join(links, ", ") + (rest > 0 ? fmt::format(" and {} more", rest) : "");
}

std::string cause_table(const Triage& triage) {
  std::string text =
      "| count | cause | confidence | seen | owner | in common |\n| ---: | --- | --- | --- | --- | --- |\n";
  for (const CauseGroup& cause : triage.causes) {
    text += fmt::format("|{}{}{}{}{}{}\n", cell(std::to_string(cause.reports.size())), cell(markdown::code(cause.id())),
                        cell(confidence_of(cause)), cell(period_of(cause)), cell(owner_of(cause)),
                        cell(cause.traits.empty() ? "" : markdown::prose(cause.traits[0].text)));
  }
  return text + "\n";
}

std::string fingerprint_item(const Group& group, const CauseGroup& cause) {
  const Report& newest = group.newest();
  std::string text = fmt::format("- **{}** {}\n", group.reports.size(), verbatim(clip(newest.message, 200)));
  text += "  - " + markdown::code(newest.fingerprint) + (newest.weak ? " (weak)" : "");
  if (const std::string period = period_of(group); !period.empty()) text += ", " + period;
  if (const auto setup = setup_of(group); !setup.empty() && cause.fingerprints.size() > 1)
    text += ", " + markdown::prose(join(setup, "; "));
  text += "\n";
  for (const Trait* trait : own_traits(group, cause))
    text += "  - **In common:** " + markdown::prose(trait->text) + "\n";
  text += "  - " + links_of(group.reports) + "\n";
  const std::string command = draft_command(group);
  return command.empty() ? text : fmt::format("{}  - {}\n", text, verbatim(command));
}

std::string cause_section(const CauseGroup& cause) {
  std::string text = fmt::format("### {}\n\n{}, {}", markdown::prose(cause.title), markdown::code(cause.id()),
                                 counted(static_cast<std::int64_t>(cause.reports.size()), "report"));
  if (const auto setup = setup_of(cause); !setup.empty()) text += ": " + markdown::prose(join(setup, "; "));
  text += "\n\n";
  for (const Trait& trait : cause.traits) text += "**In common:** " + markdown::prose(trait.text) + "\n\n";
  const std::size_t shown = std::min(cause.fingerprints.size(), max_markdown_fingerprints);
  for (std::size_t i = 0; i < shown; ++i) text += fingerprint_item(cause.fingerprints[i], cause);
  if (const auto more = static_cast<std::int64_t>(cause.fingerprints.size() - shown); more > 0)
    text += "- and " + counted(more, "other fingerprint") + "\n";
  return text + "\n";
}

}  // namespace

void write_markdown(const Triage& triage, const Sink& sink) {
  sink("## Crash triage\n\n" + std::string(trim_end(totals_of(triage) + ". " + date_caveat(triage))) + "\n\n");
  for (const std::string& note : triage.report_set.notes) sink("Note: " + markdown::prose(note) + ".\n\n");
  if (!triage.causes.empty()) sink(cause_table(triage));
  for (const CauseGroup& cause : triage.causes) sink(cause_section(cause));
  if (!triage.harmless.empty()) sink("### No failure found\n\n" + links_of(triage.harmless) + "\n\n");
  if (!triage.report_set.unreadable.empty()) sink("### Not read\n\n");
  for (const Unreadable& item : triage.report_set.unreadable) sink("- " + verbatim(item.problem) + "\n");
}

}  // namespace checkfail::triage
