#include "report/markdown_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/markdown.h"
#include "report/wording.h"
#include "text/strings.h"

namespace checkfail {
namespace {

using markdown::code;
using markdown::fenced;
using markdown::prose;

constexpr std::size_t max_markdown_stack_lines = 40;
constexpr std::size_t max_markdown_related = 20;

std::string probes_section(const ProbeReport& probes) {
  if (probes.results.empty()) return "";
  std::string heading = probes_heading(probes);
  heading[0] = 'P';
  std::string text = prose(heading) + "\n\n";
  if (probes.match == EnvironmentMatch::elsewhere) return text;
  for (const ProbeResult& result : probes.results) {
    text += fmt::format("- {} **{}**: {}\n", code(result.id), name_of(result.status), prose(result.detail));
  }
  return text + "\n";
}

std::string cause_section(const Cause& cause) {
  std::string text = cause.evidence.empty() ? "" : "**Why.** " + prose(join(cause.evidence, " ")) + "\n\n";
  for (const Fix& fix : cause.fixes) text += (&fix == cause.fixes.data() ? "**Fix.** " : "") + markdown::fix(fix);
  return cause.decide.empty() ? text : fmt::format("{}**To be sure.** {}\n\n", text, prose(cause.decide));
}

std::string ranks_section(const RankTable& table) {
  std::string text;
  for (const std::vector<std::string>& row : rank_rows(table)) {
    const bool heading = text.empty();
    for (std::string cell : row) {
      std::replace(cell.begin(), cell.end(), '|', '/');  // It would end the cell, even inside a code span.
      text += "| " + prose(cell) + " ";
    }
    text += "|\n";
    for (std::size_t column = 0; heading && column <= row.size(); ++column)
      text += column < row.size() ? "| --- " : "|\n";
  }
  return fmt::format("{}\n{}\n\n", text, prose(join(rank_sentences(table), " ")));
}

std::string particulars(const Diagnosis& diagnosis) {
  std::string text;
  if (diagnosis.key_frame) {
    std::vector<std::string> lines;
    for (const StackLine& line : fold_stack(*diagnosis.origin, max_markdown_stack_lines))
      lines.push_back((line.key ? "> " : "  ") + line.text);
    text += fenced(join(lines, "\n"), "text", 10000, 202);
  }
  for (std::size_t i = 0; i < diagnosis.related.size() && i < max_markdown_related; ++i) {
    const RelatedEvents& group = diagnosis.related[i];
    text += fmt::format("- {}: {} ({})\n", label_of(group.relation), prose(group.summary), code(place_of(group.first)));
  }
  if (diagnosis.related.size() > max_markdown_related)
    text += fmt::format("- and {} more\n", diagnosis.related.size() - max_markdown_related);
  if (const std::string facts = main_facts(diagnosis); !facts.empty()) text += "- facts: " + prose(facts) + "\n";
  if (!diagnosis.origin) return text;
  return fmt::format("{}- fingerprint: {}{}\n", text, code(diagnosis.fingerprint),
                     diagnosis.fingerprint_weak ? " (weak)" : "");
}

std::string notes_section(const Diagnosis& diagnosis) {
  std::string text;
  for (const std::string& note : diagnosis.notes) text += "Note: " + prose(note) + ".\n\n";
  return text;
}

// The causes from `first_other` on, and what the probes showed.
std::string alternatives(const Diagnosis& diagnosis, std::size_t first_other) {
  std::string text;
  if (diagnosis.causes.size() > first_other) text += "**Other causes**\n\n";
  for (std::size_t i = first_other; i < diagnosis.causes.size(); ++i) {
    const Cause& cause = diagnosis.causes[i];
    text += fmt::format("- {}, {}: {}{}", code(cause.id), name_of(cause.confidence),
                        prose(cause.title + ". " + join(cause.evidence, " ")),
                        i + 1 == diagnosis.causes.size() ? "\n\n" : "\n");
  }
  text += probes_section(diagnosis.probes);
  for (const Cause& cause : diagnosis.side_findings) text += prose(side_note(cause)) + "\n\n";
  return text;
}

}  // namespace

std::string markdown_report(const Diagnosis& diagnosis) {
  std::string verdict = verdict_of(diagnosis);
  const bool has_cause = !diagnosis.causes.empty() && diagnosis.causes[0].confidence != Confidence::ruled_out;
  if (!has_cause) verdict[0] = static_cast<char>(std::toupper(verdict[0]));
  std::string text = "### " + prose(verdict) + "\n\n";
  if (has_cause) {
    const Cause& cause = diagnosis.causes[0];
    text += fmt::format("{}, **{}**{}\n\n", code(cause.id), name_of(cause.confidence),
                        cause.owner.empty() ? "" : " (" + prose(ownership_of(cause)) + ")");
  }
  if (diagnosis.origin) {
    const std::string card = describe_gpu(diagnosis.site);
    text += fmt::format("{}{}\n\n{}", code(describe_origin(*diagnosis.origin)), card.empty() ? "" : ", " + prose(card),
                        fenced(diagnosis.origin->message, "text"));
  }
  if (diagnosis.ranks) text += ranks_section(*diagnosis.ranks);
  if (diagnosis.user_frame) text += "Your code: " + code(describe_frame(*diagnosis.user_frame)) + "\n\n";
  if (has_cause) text += cause_section(diagnosis.causes[0]);

  text += alternatives(diagnosis, has_cause ? 1 : 0);
  if (const std::string advice = probe_advice(diagnosis); !advice.empty()) text += prose(advice) + "\n\n";
  text += notes_section(diagnosis);
  text += diagnosis.origin ? markdown::folded(particulars(diagnosis)) : particulars(diagnosis);
  return std::string(trim_end(text)) + "\n";
}

std::string markdown_background(const Diagnosis& diagnosis, std::size_t causes_told) {
  return (diagnosis.ranks ? ranks_section(*diagnosis.ranks) : "") + alternatives(diagnosis, causes_told) +
         notes_section(diagnosis) + particulars(diagnosis);
}

std::string markdown_report(const ProbeReport& probes, const std::vector<Cause>& causes) {
  std::string text = probes_section(probes);
  for (const Cause& cause : causes)
    text += fmt::format("### {}\n\n{}\n\n{}", prose(title_of(cause)), code(cause.id), cause_section(cause));
  for (const std::string& note : probes.notes) text += "Note: " + prose(note) + ".\n\n";
  return std::string(trim_end(text)) + "\n";
}

}  // namespace checkfail
