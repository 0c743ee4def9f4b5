#include <fmt/format.h>

#include <algorithm>

#include "text/strings.h"
#include "text/time.h"
#include "text/utf8.h"
#include "triage/output/outputs.h"
#include "triage/output/phrases.h"

namespace checkfail::triage {
namespace {

constexpr std::size_t count_width = 6;
constexpr std::size_t margin = count_width + 2;
constexpr std::size_t max_fingerprints = 3;
constexpr std::size_t max_unrecognized = 20;  // Each needs a new rule, so more are shown.
constexpr std::size_t max_links = 3;

std::string right_aligned(const std::string& text, std::size_t width) {
  return std::string(width - std::min(width, text.size()), ' ') + text;
}

std::string cut(std::string_view text, std::size_t width) {
  if (text.size() <= width) return std::string(text);
  return std::string(text.substr(0, character_start(text, width - 3))) + "...";
}

// Returns as many whole links as fit on the line.
std::string links_of(const std::vector<const Report*>& reports, std::size_t width) {
  std::vector<std::string> links;
  std::size_t used = std::string_view(" and 1000 more").size();
  for (const Report* report : reports) {
    const std::string& link = report->heading.url.empty() ? report->heading.name : report->heading.url;
    used += link.size() + 2;
    if (links.size() == max_links || (used > width && !links.empty())) break;
    links.push_back(link);
  }
  const std::size_t rest = reports.size() - links.size();
  return join(links, "  ") + (rest > 0 ? fmt::format("  and {} more", rest) : "");
}

void put_table(Page& page, const Triage& triage) {
  std::size_t id_width = 0;
  std::size_t confidence_width = std::string_view("confidence").size();
  std::size_t status_width = 0;
  for (const CauseGroup& cause : triage.causes) {
    if (const std::string status = status_of(cause); !status.empty())
      status_width = std::max({status_width, status.size() + 2, std::string_view("status  ").size()});
    id_width = std::max(id_width, cause.id().size());
    confidence_width = std::max(confidence_width, confidence_of(cause).size());
  }
  const std::size_t status_at = margin + id_width + 2;
  const std::size_t confidence_at = status_at + status_width;
  const std::size_t period_at = confidence_at + confidence_width + 2;
  const std::size_t owner_at = period_at + std::string_view("2025-01-01 to 2025-01-02  ").size();
  const bool wide = owner_at + std::string_view("environment").size() <= page.width();
  page.put(right_aligned("count", count_width), Ink::dim).pad_to(margin).put("cause", Ink::dim);
  if (status_width > 0) page.pad_to(status_at).put("status", Ink::dim);
  page.pad_to(confidence_at).put("confidence", Ink::dim).pad_to(period_at).put("seen", Ink::dim);
  if (wide) page.pad_to(owner_at).put("owner", Ink::dim);
  page.end_line();
  for (const CauseGroup& cause : triage.causes) {
    const auto cell = [&](std::size_t column, const std::string& text) {
      if (!text.empty()) page.pad_to(column).put(text);
    };
    page.put(right_aligned(std::to_string(cause.reports.size()), count_width), Ink::bold).pad_to(margin);
    page.put(cause.id(), cause.id() == unrecognized ? Ink::yellow : Ink::cyan);
    cell(status_at, status_of(cause));
    cell(confidence_at, confidence_of(cause));
    cell(period_at, period_of(cause));
    if (wide) cell(owner_at, cause.newest().owner);
    page.end_line();
  }
}

void put_solutions(Page& page, const CrashGroup& crash) {
  constexpr std::size_t max_solutions = 3;
  const std::size_t room = page.width() - margin - 2;
  std::vector<const Report*> rest;
  for (const Solution& solution : crash.solutions) {
    if (solution.answers.empty() && &solution - crash.solutions.data() >= std::ptrdiff_t{max_solutions}) {
      rest.push_back(solution.issue);
      continue;
    }
    const auto& [change, answer] = *solution.issue->resolution;
    page.pad_to(margin).put("solved in " + solution.issue->heading.name, Ink::green);
    if (change) page.put(" by " + change_of(*change)).put(change->url.empty() ? "" : "  " + change->url, Ink::dim);
    page.end_line();
    if (answer) page.pad_to(margin + 2).paragraph(fmt::format("{}: \"{}\"", answer->author, answer->body));
    std::vector<std::string> names;
    names.reserve(solution.answers.size());
    for (const Report* open : solution.answers) names.push_back(open->heading.name);
    if (!names.empty()) page.pad_to(margin + 2).put("may answer ", Ink::bold).paragraph(join(names, ", "));
  }
  if (!rest.empty()) page.pad_to(margin).put("also solved in " + links_of(rest, room), Ink::dim).end_line();
}

void put_crash(Page& page, const CrashGroup& group, const CauseGroup& cause) {
  const std::size_t room = page.width() - margin;
  const Report& newest = group.newest();
  page.put(right_aligned(std::to_string(group.reports.size()), count_width)).pad_to(margin);
  page.put(cut(newest.message, room)).end_line();
  page.pad_to(margin);
  if (!group.status.empty()) page.put(group.status, group.status == "new" ? Ink::red : Ink::dim).put("  ");
  page.put(group.id() + identity_of(group), Ink::dim);
  if (const std::string period = period_of(group); !period.empty()) page.put("  " + period, Ink::dim);
  page.end_line();
  if (cause.crashes.size() > 1 && group.reports.size() > 1 && !setup_of(group).empty())
    page.pad_to(margin).paragraph(join(setup_of(group), "; "), Ink::dim);
  for (const Trait* trait : own_traits(group, cause)) page.pad_to(margin).paragraph(trait->text, Ink::yellow);
  page.pad_to(margin).put(links_of(group.reports, room), Ink::dim).end_line();
  if (group.returned > 0) page.pad_to(margin).paragraph("returned: " + return_of(group), Ink::red);
  put_solutions(page, group);
  if (const std::string command = draft_command(group); !command.empty())
    page.pad_to(margin).put(command, Ink::cyan).end_line();
}

void put_cause(Page& page, const CauseGroup& cause) {
  page.gap().put(cause.id() + ": ", cause.id() == unrecognized ? Ink::yellow : Ink::cyan);
  page.paragraph(cause.title, Ink::bold);
  if (const auto setup = setup_of(cause); !setup.empty()) page.pad_to(2).paragraph(join(setup, "; "));
  for (const Trait& trait : cause.traits) page.pad_to(2).paragraph(trait.text, Ink::yellow);
  const auto shown = crashes_to_show(cause, cause.id() == unrecognized ? max_unrecognized : max_fingerprints);
  std::size_t rest = cause.reports.size();
  for (const CrashGroup* crash : shown) {
    put_crash(page, *crash, cause);
    rest -= crash->reports.size();
  }
  if (rest == 0) return;
  const auto more = static_cast<std::int64_t>(cause.crashes.size() - shown.size());
  page.put(right_aligned(std::to_string(rest), count_width)).pad_to(margin);
  page.put("in " + counted(more, cause.crashes[0].status.empty() ? "other group" : "other known group"), Ink::dim)
      .end_line();
}

void put_nodes(Page& page, const Triage& triage) {
  const std::vector<const NodeRecord*> nodes = nodes_to_show(triage);
  if (nodes.empty()) return;
  std::size_t name_width = std::string_view("node").size();
  for (const NodeRecord* node : nodes) name_width = std::max(name_width, node->name.size());
  const std::size_t jobs_at = margin + name_width + 2;
  const auto row = [&](const std::string& failed, std::string_view name, const std::string& jobs,
                       const std::string& cause, Ink ink) {
    page.put(right_aligned(failed, count_width), ink).pad_to(margin).put(name, ink).pad_to(jobs_at);
    page.put(right_aligned(jobs, count_width), ink).pad_to(jobs_at + margin).put(cause, ink).end_line();
  };
  page.gap();
  row("failed", "node", "jobs", "commonest cause", Ink::dim);
  for (const NodeRecord* node : nodes) {
    row(std::to_string(node->failures), node->name, std::to_string(node->jobs),
        fmt::format("{} ({})", node->cause, node->cause_count), node->finding.empty() ? Ink::plain : Ink::red);
  }
  if (const auto rest = static_cast<std::int64_t>(triage.nodes.size() - nodes.size()); rest > 0) {
    const bool clean = triage.nodes[nodes.size()].failures == 0;
    page.pad_to(margin)
        .put("and " + counted(rest, "other node") + (clean ? " with no failure" : ""), Ink::dim)
        .end_line();
  }
  page.gap();
  for (const NodeRecord* node : nodes) {
    if (!node->finding.empty()) page.paragraph(fmt::format("{} stands out: {}.", node->name, node->finding), Ink::red);
  }
  if (nodes[0]->finding.empty()) {
    page.paragraph("No node stands out.");
    return;
  }
  page.put("next: ", Ink::bold)
      .put("checkfail probe --slurm --nodes " + shell_quote(nodes[0]->name), Ink::cyan)
      .end_line();
}

void put_gone(Page& page, const Triage& triage) {
  if (!triage.gone.empty()) page.gap().put("gone since the baseline", Ink::green).end_line();
  for (const KnownGroup* group : triage.gone) {
    page.put(right_aligned(std::to_string(group->count), count_width)).pad_to(margin);
    page.put(cut(group->message, page.width() - margin)).end_line();
    page.pad_to(margin).put(group->id + "  " + group->cause, Ink::dim);
    if (group->last_seen) page.put("  last seen " + iso_day(*group->last_seen), Ink::dim);
    page.end_line();
  }
}

}  // namespace

void write_text(const Triage& triage, Terminal terminal, const Sink& sink) {
  Page page(terminal);
  page.paragraph(totals_of(triage), Ink::bold);
  if (const std::string changes = changes_of(triage); !changes.empty()) page.paragraph(changes);
  if (!triage.causes.empty()) put_table(page.gap(), triage);
  put_nodes(page, triage);
  for (const CauseGroup& cause : triage.causes) put_cause(page, cause);
  put_gone(page, triage);
  if (!triage.harmless.empty()) {
    page.gap().put("no failure found", Ink::bold).end_line();
    page.put(right_aligned(std::to_string(triage.harmless.size()), count_width)).pad_to(margin);
    page.put(links_of(triage.harmless, page.width() - margin), Ink::dim).end_line();
  }
  if (!triage.report_set.unreadable.empty()) page.gap().put("not read", Ink::red).end_line();
  for (const Unreadable& item : triage.report_set.unreadable) page.pad_to(2).put(item.problem).end_line();
  if (!triage.causes.empty()) {
    page.gap().paragraph(
        date_caveat(triage) + " `--format html` shows every report, and `checkfail explain ID` describes a cause.",
        Ink::dim);
  }
  for (const std::string& note : triage.report_set.notes) page.gap().put("note: ", Ink::bold).paragraph(note);
  sink(page.text());
}

}  // namespace checkfail::triage
