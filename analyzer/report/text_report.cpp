#include "report/text_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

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

Page& label(Page& page, std::string_view name) {
  if (!name.empty()) page.put(std::string(name) + ":", Ink::bold);
  return page.pad_to(margin);
}

Ink ink_of(Confidence confidence) {
  constexpr std::array inks{Ink::green, Ink::green, Ink::yellow, Ink::dim};
  return inks.at(static_cast<std::size_t>(confidence));
}

void put_cause_heading(Page& page, const Cause& cause) {
  page.put("cause:", Ink::red).pad_to(margin).paragraph(title_of(cause), Ink::bold);
  page.pad_to(margin).put(cause.id).put(", ").put(name_of(cause.confidence), ink_of(cause.confidence));
  if (!cause.owner.empty()) page.put(" (" + ownership_of(cause) + ")", Ink::dim);
  page.end_line();
}

void put_verdict(Page& page, const Diagnosis& diagnosis) {
  if (diagnosis.causes.empty() || diagnosis.causes[0].confidence == Confidence::ruled_out) {
    if (diagnosis.outcome == Outcome::unrecognized) page.put("unrecognized: ", Ink::yellow);
    page.put(verdict_of(diagnosis), Ink::bold).end_line();
    return;
  }
  put_cause_heading(page, diagnosis.causes[0]);
}

// The first lines, and the one that the signature matched if that comes later.
void put_message(Page& page, const Diagnosis& diagnosis) {
  const std::vector<std::string_view> lines = split(diagnosis.origin->message, '\n');
  const std::string_view words = std::string_view(diagnosis.matched).substr(0, 16);
  const auto rank_report =
      std::find_if(lines.begin(), lines.end(), [&](std::string_view line) { return contains(line, words); });
  std::int64_t left_out = 0;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (line - lines.begin() < max_message_lines || line == rank_report) {
      page.pad_to(2).put("| ", Ink::cyan).put(clip(*line, page.width() * (line == rank_report ? 5 : 2))).end_line();
    } else {
      ++left_out;
    }
  }
  if (left_out > 0)
    page.pad_to(2).put("| ", Ink::cyan).put("... " + counted(left_out, "more line"), Ink::dim).end_line();
}

void put_origin(Page& page, const Diagnosis& diagnosis) {
  const Event& origin = *diagnosis.origin;
  const std::string card = describe_gpu(diagnosis.site);
  page.gap().pad_to(2).put(describe_origin(origin) + (card.empty() ? "" : "  " + card), Ink::cyan).end_line();
  put_message(page, diagnosis);
  if (diagnosis.key_frame) page.gap();
  for (const StackLine& line : diagnosis.key_frame ? fold_stack(origin, max_stack_lines) : std::vector<StackLine>()) {
    page.pad_to(2)
        .put(line.key ? "> " : "  ", Ink::red)
        .put(clip(line.text, page.width() - 12), line.folded ? Ink::dim
                                                 : line.key  ? Ink::bold
                                                             : Ink::plain)
        .end_line();
  }
  if (diagnosis.user_frame)
    page.pad_to(2).put("your code: ", Ink::bold).put(describe_frame(*diagnosis.user_frame)).end_line();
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

void put_probes(Page& page, const ProbeReport& probes) {
  if (probes.results.empty()) return;
  page.gap().paragraph(probes_heading(probes), Ink::bold);
  if (probes.match == EnvironmentMatch::elsewhere) return;
  constexpr std::array<std::pair<std::string_view, Ink>, 5> marks{
      {{"ok", Ink::green}, {"FAIL", Ink::red}, {"CRASH", Ink::red}, {"HUNG", Ink::red}, {"skip", Ink::dim}}};
  for (const ProbeResult& result : probes.results) {
    const auto& [mark, ink] = marks.at(static_cast<std::size_t>(result.status));
    page.pad_to(2).put(mark, ink).pad_to(8).put(result.id).pad_to(27).paragraph(result.detail);
  }
}

void put_fixes(Page& page, const std::vector<Fix>& fixes) {
  if (!fixes.empty()) page.gap();
  for (std::size_t i = 0; i < fixes.size() && i < max_fixes; ++i) {
    label(page, i == 0 ? "fix" : "").paragraph(fixes[i].text);
    if (!fixes[i].warning.empty()) page.pad_to(margin).put("warning: ", Ink::yellow).paragraph(fixes[i].warning);
    if (!fixes[i].command.empty()) page.pad_to(margin + 2).put(fixes[i].command, Ink::cyan).end_line();
    if (!fixes[i].tried.empty()) page.pad_to(margin).put("tried: ", Ink::green).paragraph(fixes[i].tried);
  }
}

void put_other_causes(Page& page, const std::vector<Cause>& causes) {
  page.gap();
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

void put_related(Page& page, const std::vector<RelatedEvents>& related) {
  page.gap();
  for (auto group = related.begin(); group != related.end();) {
    const auto end = std::find_if(group, related.end(),
                                  [&](const RelatedEvents& other) { return other.relation != group->relation; });
    const std::string name = label_of(group->relation);
    const std::size_t column = std::max(margin, name.size() + 2);
    label(page, name);
    for (std::size_t shown = 0; group != end && shown < max_related; ++group, ++shown) {
      if (shown > 0) page.pad_to(column);
      page.paragraph(fmt::format("{} ({})", group->summary, place_of(group->first)));
    }
    if (group != end) page.pad_to(column).put(fmt::format("... and {} more", end - group), Ink::dim).end_line();
    group = end;
  }
}

}  // namespace

std::string text_report(const Diagnosis& diagnosis, Terminal terminal) {
  Page page(terminal);
  put_verdict(page, diagnosis);
  if (diagnosis.origin) put_origin(page, diagnosis);
  const Cause* first = diagnosis.causes.empty() || diagnosis.causes[0].confidence == Confidence::ruled_out
                           ? nullptr
                           : diagnosis.causes.data();
  if (first != nullptr && !first->evidence.empty()) label(page.gap(), "why").paragraph(join(first->evidence, " "));
  if (diagnosis.ranks) put_ranks(page, *diagnosis.ranks);
  put_probes(page, diagnosis.probes);
  if (first != nullptr) put_fixes(page, first->fixes);
  put_other_causes(page, diagnosis.causes);
  const std::string next = (first != nullptr ? first->decide : "") + " " + probe_advice(diagnosis);
  if (!trim(next).empty()) label(page, "next").paragraph(next);
  for (const Cause& cause : diagnosis.side_findings) label(page, "aside").paragraph(side_note(cause));
  put_related(page, diagnosis.related);

  page.gap();
  for (const std::string& note : diagnosis.notes) label(page, "note").paragraph(note);
  if (const std::string facts = main_facts(diagnosis); !facts.empty()) label(page, "facts").paragraph(facts);
  if (diagnosis.origin)
    page.put("fingerprint " + diagnosis.fingerprint + (diagnosis.fingerprint_weak ? " (weak)" : ""), Ink::dim)
        .end_line();
  return std::string(trim_end(page.text())) + "\n";
}

std::string text_report(const ProbeReport& probes, const std::vector<Cause>& causes, Terminal terminal) {
  Page page(terminal);
  put_probes(page, probes);
  for (const Cause& cause : causes) {
    put_cause_heading(page.gap(), cause);
    if (!cause.evidence.empty()) label(page, "why").paragraph(join(cause.evidence, " "));
    put_fixes(page, cause.fixes);
  }
  for (const std::string& note : probes.notes) label(page.gap(), "note").paragraph(note);
  return page.text();
}

}  // namespace checkfail
