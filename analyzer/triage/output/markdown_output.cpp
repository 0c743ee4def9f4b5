#include <fmt/format.h>

#include <algorithm>

#include "report/markdown.h"
#include "search/pattern.h"
#include "text/strings.h"
#include "text/time.h"
#include "text/utf8.h"
#include "triage/output/outputs.h"
#include "triage/output/phrases.h"

namespace checkfail::triage {
namespace {

constexpr std::size_t max_markdown_fingerprints = 10;
constexpr std::size_t max_markdown_links = 5;
constexpr std::size_t max_markdown_solutions = 3;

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

std::string link_to(std::string_view name, const std::string& url) {
  return url.empty() ? verbatim(name) : fmt::format("[{}](<{}>)", verbatim(name), url);
}

std::string linked_names(const std::vector<const Report*>& reports, std::size_t most = max_markdown_links) {
  std::vector<std::string> links;
  for (std::size_t i = 0; i < reports.size() && i < most; ++i)
    links.push_back(link_to(reports[i]->heading.name, reports[i]->heading.url));
  const std::size_t rest = reports.size() - links.size();
  return join(links, ", ") + (rest > 0 ? fmt::format(" and {} more", rest) : "");
}

std::string cause_table(const Triage& triage) {
  const bool statuses =
      std::ranges::any_of(triage.causes, [](const CauseGroup& cause) { return !status_of(cause).empty(); });
  std::string text = fmt::format(
      "| count | cause |{} confidence | seen | owner | in common |\n| ---: | --- |{} --- | --- | --- | --- |\n",
      statuses ? " status |" : "", statuses ? " --- |" : "");
  for (const CauseGroup& cause : triage.causes) {
    text +=
        fmt::format("|{}{}{}{}{}{}{}\n", cell(std::to_string(cause.reports.size())), cell(markdown::code(cause.id())),
                    statuses ? cell(status_of(cause)) : "", cell(confidence_of(cause)), cell(period_of(cause)),
                    cell(owner_of(cause)), cell(cause.traits.empty() ? "" : markdown::prose(cause.traits[0].text)));
  }
  return text + "\n";
}

std::string node_table(const Triage& triage) {
  const std::vector<const NodeRecord*> nodes = nodes_to_show(triage);
  if (nodes.empty()) return "";
  std::string text =
      "### Nodes\n\n| node | failed | jobs | commonest cause | stands out |\n| --- | ---: | ---: | --- | --- |\n";
  for (const NodeRecord* node : nodes) {
    text +=
        fmt::format("|{} {} | {} |{}{}\n", cell(verbatim(node->name)), node->failures, node->jobs,
                    cell(fmt::format("{} ({})", markdown::code(node->cause), node->cause_count)), cell(node->finding));
  }
  return text + "\n";
}

std::string solution_items(const CrashGroup& crash) {
  std::string text;
  std::vector<const Report*> rest;
  for (std::size_t i = 0; i < crash.solutions.size(); ++i) {
    const auto& [issue, answers] = crash.solutions[i];
    if (answers.empty() && i >= max_markdown_solutions) {
      rest.push_back(issue);
      continue;
    }
    const auto& [change, answer] = *issue->resolution;
    text += "  - **Solved** in " + linked_names({issue});
    if (change) text += " by " + link_to(change_of(*change), change->url);
    if (answer) text += fmt::format("; {} wrote {}", link_to(answer->author, answer->url), verbatim(answer->body));
    text += "\n";
    if (!answers.empty()) text += "    - May answer " + linked_names(answers, answers.size()) + "\n";
  }
  return rest.empty() ? text : text + "  - Also solved in " + linked_names(rest) + "\n";
}

std::string crash_item(const CrashGroup& group, const CauseGroup& cause) {
  const Report& newest = group.newest();
  std::string text = fmt::format("- **{}** {}\n  - ", group.reports.size(), verbatim(clip(newest.message, 200)));
  if (!group.status.empty()) text += group.status == "new" ? "**new**, " : "known, ";
  text += markdown::code(group.id()) + identity_of(group);
  if (const std::string period = period_of(group); !period.empty()) text += ", " + period;
  if (const auto setup = setup_of(group); !setup.empty() && cause.crashes.size() > 1)
    text += ", " + markdown::prose(join(setup, "; "));
  text += "\n";
  for (const Trait* trait : own_traits(group, cause))
    text += "  - **In common:** " + markdown::prose(trait->text) + "\n";
  text += "  - " + linked_names(group.reports) + "\n";
  if (group.closed && group.returned > 0) {
    text += fmt::format("  - **Returned:** {} since {} was closed on {}\n", counted(group.returned, "report"),
                        link_to(group.closed->name, group.closed->url), iso_day(group.closed->time));
  }
  text += solution_items(group);
  const std::string command = draft_command(group);
  return command.empty() ? text : fmt::format("{}  - {}\n", text, verbatim(command));
}

std::string cause_section(const CauseGroup& cause) {
  std::string text = fmt::format("### {}\n\n{}, {}", markdown::prose(cause.title), markdown::code(cause.id()),
                                 counted(static_cast<std::int64_t>(cause.reports.size()), "report"));
  if (const auto setup = setup_of(cause); !setup.empty()) text += ": " + markdown::prose(join(setup, "; "));
  text += "\n\n";
  for (const Trait& trait : cause.traits) text += "**In common:** " + markdown::prose(trait.text) + "\n\n";
  const std::vector<const CrashGroup*> shown = crashes_to_show(cause, max_markdown_fingerprints);
  for (const CrashGroup* crash : shown) text += crash_item(*crash, cause);
  if (const auto more = static_cast<std::int64_t>(cause.crashes.size() - shown.size()); more > 0)
    text += "- and " + counted(more, cause.crashes[0].status.empty() ? "other group" : "other known group") + "\n";
  return text + "\n";
}

std::string gone_section(const Triage& triage) {
  if (triage.gone.empty()) return "";
  std::string text = "### Gone since the baseline\n\n";
  for (const KnownGroup* group : triage.gone) {
    text += fmt::format("- **{}** {}\n  - {}, {}{}\n", group->count, verbatim(clip(group->message, 200)),
                        verbatim(group->id), verbatim(group->cause),
                        group->last_seen ? ", last seen " + iso_day(*group->last_seen) : "");
  }
  return text + "\n";
}

}  // namespace

void write_markdown(const Triage& triage, const Sink& sink) {
  sink("## Crash triage\n\n" + std::string(trim_end(totals_of(triage) + ". " + date_caveat(triage))) + "\n\n");
  if (const std::string changes = changes_of(triage); !changes.empty()) sink(changes + "\n\n");
  for (const std::string& note : triage.report_set.notes) sink("Note: " + markdown::prose(note) + ".\n\n");
  if (!triage.causes.empty()) sink(cause_table(triage));
  sink(node_table(triage));
  for (const CauseGroup& cause : triage.causes) sink(cause_section(cause));
  sink(gone_section(triage));
  if (!triage.harmless.empty()) sink("### No failure found\n\n" + linked_names(triage.harmless) + "\n\n");
  if (!triage.report_set.unreadable.empty()) sink("### Not read\n\n");
  for (const Unreadable& item : triage.report_set.unreadable) sink("- " + verbatim(item.problem) + "\n");
}

}  // namespace checkfail::triage
