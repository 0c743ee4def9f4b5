#include "report/text_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "report/headline.h"
#include "report/wording.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr std::size_t margin = 7;
constexpr std::ptrdiff_t max_message_lines = 6;
constexpr std::size_t max_stack_lines = 9;
constexpr std::size_t max_fixes = 3;
constexpr std::size_t max_related = 5;  // Of each relation.
constexpr std::size_t max_tests_named = 5;
constexpr std::size_t max_groups_listed = 40;

Page& label(Page& page, std::string_view name) {
  if (!name.empty()) page.put(std::string(name) + ":", Ink::bold);
  return page.pad_to(margin);
}

// It is not wrapped, so that the first line is the whole answer wherever it is read.
void put_headline(Page& page, const Headline& headline, const Cause* cause) {
  const bool sure = cause != nullptr && cause->confidence != Confidence::possible;
  if (!headline.label.empty()) page.put(headline.label + ": ", sure ? Ink::red : Ink::yellow);
  page.put(headline.statement, Ink::bold).end_line();
}

void put_ownership(Page& page, const Cause& cause) {
  page.paragraph(cause.owner.empty() ? cause.id : cause.id + ownership_label(cause) + ownership_of(cause), Ink::dim);
}

// The first lines, and the one that the signature matched if that comes later.
void put_message(Page& page, const Diagnosis& diagnosis) {
  const std::vector<std::string_view> lines = split(diagnosis.origin->message, '\n');
  const std::string_view words = std::string_view(diagnosis.matched).substr(0, 16);
  const auto matched =
      std::find_if(lines.begin(), lines.end(), [&](std::string_view line) { return contains(line, words); });
  std::int64_t left_out = 0;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (line - lines.begin() < max_message_lines || line == matched) {
      page.pad_to(2).put("| ", Ink::cyan).put(clip(*line, page.width() * (line == matched ? 5 : 2))).end_line();
    } else {
      ++left_out;
    }
  }
  if (left_out > 0)
    page.pad_to(2).put("| ", Ink::cyan).put("... " + counted(left_out, "more line"), Ink::dim).end_line();
}

void put_stack(Page& page, const Event& origin) {
  page.gap();
  for (const StackLine& line : fold_stack(origin, max_stack_lines)) {
    const Ink ink = line.folded ? Ink::dim : line.key ? Ink::bold : Ink::plain;
    page.pad_to(2).put(line.key ? "> " : "  ", Ink::red).put(clip(line.text, page.width() - 12), ink).end_line();
  }
}

void put_origin(Page& page, const Diagnosis& diagnosis) {
  const Event& origin = *diagnosis.origin;
  const std::string place = describe_origin(origin) + "  " + describe_gpu(diagnosis.site);
  page.gap();
  if (!trim(place).empty()) page.pad_to(2).put(trim(place), Ink::cyan).end_line();
  put_message(page, diagnosis);
  if (!diagnosis.key_frame) return;
  const std::string raised = describe_frame(*diagnosis.key_frame);
  // A package's name is already at the start of its file's.
  const std::string owner = describe_owner(diagnosis.raised_by);
  if (!raised.starts_with(owner) && origin.kind != EventKind::stall)
    page.pad_to(2).put("raised by: ", Ink::dim).put(owner).end_line();
  // The user's own line says more than a stack through libraries. Without one, the stack is all there is.
  if (!diagnosis.user_frame) return put_stack(page, origin);
  const std::string own = describe_frame(*diagnosis.user_frame);
  if (raised != own)
    page.pad_to(2)
        .put(origin.kind == EventKind::stall ? "waits in:  " : "raised in: ", Ink::dim)
        .put(clip(raised, page.width() - 14), Ink::dim)
        .end_line();
  page.pad_to(2).put("your code: ", Ink::bold).put(own);
  if (const std::string& code = diagnosis.user_frame->code; !code.empty()) {
    const bool fits = width_of(own) + width_of(code) + 16 <= page.width();
    (fits ? page.put("   ") : page.end_line().pad_to(13)).put(code, Ink::cyan);
    if (const std::string& part = diagnosis.user_frame->marked; !part.empty() && 2 * part.size() < code.size())
      page.end_line().pad_to(2).put("failed at: ", Ink::dim).put(part, Ink::cyan);
  }
  page.end_line();
}

void put_ranks(Page& page, const RankTable& table) {
  const std::vector<std::vector<std::string>> rows = rank_rows(table);
  std::vector<std::size_t> widths(rows[0].size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  page.gap();
  for (const auto& row : rows) {
    std::size_t column = margin;
    for (std::size_t i = 0; i < row.size(); column += widths[i++] + 2)
      page.pad_to(column).put(row[i], &row == rows.data() ? Ink::bold : Ink::plain);
    page.end_line();
  }
  if (const auto sentences = rank_sentences(table); !sentences.empty()) label(page, "").paragraph(join(sentences, " "));
}

void put_probes(Page& page, const ProbeReport& probes, const std::vector<ProbeResult>& shown) {
  const bool set_aside = probes.match == EnvironmentMatch::elsewhere;
  if (set_aside ? probes.results.empty() : shown.empty()) return;
  page.gap().paragraph(probes_heading(probes), Ink::bold);
  if (set_aside) return;
  constexpr std::array<std::pair<std::string_view, Ink>, 5> marks{
      {{"ok", Ink::green}, {"FAIL", Ink::red}, {"CRASH", Ink::red}, {"HUNG", Ink::red}, {"skip", Ink::dim}}};
  for (const ProbeResult& result : shown) {
    const auto& [mark, ink] = marks.at(static_cast<std::size_t>(result.status));
    // Watching a job is no test that it could pass.
    page.pad_to(2)
        .put((result.id == "run" || result.id == "stacks") && !went_wrong(result) ? "seen" : mark, ink)
        .pad_to(8)
        .put(result.id)
        .pad_to(27)
        .paragraph(result.detail);
  }
}

void put_fix(Page& page, std::string_view name, const Fix& fix) {
  label(page, name).paragraph(fix.text);
  if (!fix.warning.empty()) page.pad_to(margin).put("warning: ", Ink::yellow).paragraph(fix.warning);
  if (!fix.command.empty()) page.pad_to(margin + 2).put(fix.command, Ink::cyan).end_line();
  if (!fix.tried.empty()) page.pad_to(margin).put("tried: ", Ink::green).paragraph(fix.tried);
}

void put_advice(Page& page, const Cause& cause) {
  page.gap();
  if (cause.confidence == Confidence::possible) label(page, "maybe").paragraph(title_of(cause) + ".");
  if (!cause.fixes.empty()) put_fix(page, "fix", cause.fixes[0]);
  if (const std::string why = evidence_after_headline(cause); !why.empty()) label(page.gap(), "why").paragraph(why);
}

void put_other_fixes(Page& page, const Cause& cause) {
  page.gap();
  for (std::size_t i = 1; i < cause.fixes.size() && i < max_fixes; ++i) put_fix(page, "else", cause.fixes[i]);
}

void put_other_causes(Page& page, const std::vector<Cause>& causes) {
  for (const Cause& cause : causes) {
    if (cause.confidence == Confidence::ruled_out) {
      page.put("ruled out: ", Ink::bold).paragraph(cause.id + ". " + join(cause.evidence, " "));
    } else if (&cause != causes.data()) {
      const bool confirmed = cause.confidence == Confidence::confirmed;
      label(page, confirmed ? "and" : "or")
          .paragraph(fmt::format("{} ({}, {}). {}", cause.title, cause.id, name_of(cause.confidence),
                                 join(cause.evidence, " ")));
    }
  }
}

void put_related(Page& page, const Diagnosis& diagnosis, Relation relation) {
  const std::string name = label_of(relation);
  const std::size_t column = std::max(margin, name.size() + 2);
  std::size_t count = 0;
  for (const RelatedEvents& group : diagnosis.related) {
    if (group.relation != relation || ++count > max_related) continue;
    std::string place = place_of(group.first);
    if (!place.empty() && diagnosis.origin && group.first.file == diagnosis.origin->file)
      place = fmt::format("line {}", group.first.line);
    (count == 1 ? label(page, name) : page.pad_to(column))
        .paragraph(place.empty() ? group.summary : fmt::format("{} ({})", group.summary, place));
  }
  if (count > max_related)
    page.pad_to(column).put(fmt::format("... and {} more", count - max_related), Ink::dim).end_line();
}

void put_tests(Page& page, const Diagnosis& diagnosis) {
  const std::vector<std::string> names = some_tests(diagnosis, max_tests_named);
  for (const std::string& name : names) {
    if (&name == names.data()) page.pad_to(2).put("failed:", Ink::bold);
    page.pad_to(10).put(name).end_line();
  }
}

void put_findings(Page& page, const Diagnosis& diagnosis) {
  const Cause* first = leading_cause(diagnosis);
  put_headline(page, headline_of(diagnosis), first);
  if (!diagnosis.tests.empty()) put_tests(page.gap(), diagnosis);
  if (diagnosis.origin) put_origin(page, diagnosis);
  if (diagnosis.ranks) put_ranks(page, *diagnosis.ranks);
  if (first != nullptr) put_advice(page, *first);
  if (first == nullptr && !diagnosis.advice.empty())
    label(page.gap(), "hint").paragraph("The message says: " + join(diagnosis.advice, " "));
  put_related(first != nullptr ? page : page.gap(), diagnosis, Relation::clue);
  put_probes(page, diagnosis.probes, relevant_results(diagnosis));
  if (first != nullptr) put_other_fixes(page, *first);
  put_other_causes(page.gap(), diagnosis.causes);
  for (const Fix& step : first != nullptr ? first->next : std::vector<Fix>()) put_fix(page, "next", step);
  const std::string next = (first != nullptr ? first->decide : "") + " " + next_step(diagnosis);
  if (!trim(next).empty()) label(page, "next").paragraph(next);
  for (const Cause& cause : diagnosis.side_findings) label(page, "aside").paragraph(side_note(cause));
  page.gap();
  for (const Relation relation :
       {Relation::consequence, Relation::other_failure, Relation::survived, Relation::harmless})
    put_related(page, diagnosis, relation);
}

void put_notes(Page& page, const Diagnosis& diagnosis) {
  for (const std::string& note : diagnosis.notes) label(page, "note").paragraph(note);
  if (const std::string facts = main_facts(diagnosis); !facts.empty()) label(page, "facts").paragraph(facts);
}

void put_ids(Page& page, const Diagnosis& diagnosis) {
  if (const Cause* first = leading_cause(diagnosis)) put_ownership(page, *first);
  if (diagnosis.origin)
    page.put("fingerprint " + diagnosis.fingerprint + (diagnosis.fingerprint_weak ? " (weak)" : ""), Ink::dim)
        .end_line();
}

void put_groups(Page& page, const Diagnosis& run) {
  page.put(first_line_of(run), Ink::bold).end_line();
  for (std::size_t i = 0; i < run.groups.size() && i < max_groups_listed; ++i) {
    const Diagnosis& group = run.groups[i];
    const std::string size = group.tests.empty() ? "tied to no test" : counted(std::ssize(group.tests), "test");
    page.gap().put(fmt::format("--- {} of {}: {} ---", i + 1, run.groups.size(), size), Ink::cyan).end_line();
    if (i < max_groups_in_full) {
      put_findings(page, group);
      put_ids(page.gap(), group);
      continue;
    }
    const Cause* cause = leading_cause(group);
    put_headline(page, headline_of(group), cause);
    put_tests(page, group);
    // A guess's fix is not shown without what would decide it.
    if (cause != nullptr && cause->confidence != Confidence::possible && !cause->fixes.empty())
      put_fix(page, "fix", cause->fixes[0]);
  }
  if (run.groups.size() > max_groups_in_full)
    label(page.gap(), "note").paragraph(fmt::format("--format json has all {} groups in full", run.groups.size()));
}

}  // namespace

std::string text_report(const Diagnosis& diagnosis, Terminal terminal) {
  Page page(terminal);
  const bool several = diagnosis.groups.size() > 1;
  several ? put_groups(page, diagnosis) : put_findings(page, diagnosis);
  put_notes(page.gap(), diagnosis);
  if (!several) put_ids(page, diagnosis);
  return std::string(trim_end(page.text())) + "\n";
}

std::string text_report(const ProbeReport& probes, const std::vector<Cause>& causes, Terminal terminal) {
  Page page(terminal);
  put_probes(page, probes, probes.results);
  for (const Cause& cause : causes) {
    put_headline(page.gap(), headline_of(cause), &cause);
    put_advice(page, cause);
    put_other_fixes(page, cause);
    for (const Fix& step : cause.next) put_fix(page, "next", step);
    put_ownership(page.gap(), cause);
  }
  for (const std::string& note : probes.notes) label(page.gap(), "note").paragraph(note);
  return page.text();
}

}  // namespace checkfail
