#include "report/markdown_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/headline.h"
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
constexpr std::size_t max_markdown_tests = 10;
constexpr std::size_t max_markdown_groups = 100;

std::string probes_section(const ProbeReport& probes, const std::vector<ProbeResult>& shown) {
  if (probes.match == EnvironmentMatch::elsewhere ? probes.results.empty() : shown.empty()) return "";
  std::string heading = probes_heading(probes);
  heading[0] = 'P';
  std::string text = prose(heading) + "\n\n";
  if (probes.match == EnvironmentMatch::elsewhere) return text;
  for (const ProbeResult& result : shown) {
    text += fmt::format("- {} **{}**: {}\n", code(result.id), name_of(result.status), prose(result.detail));
  }
  return text + "\n";
}

std::string cause_section(const Cause& cause) {
  std::string text;
  if (cause.confidence == Confidence::possible) text += "**Maybe.** " + prose(title_of(cause)) + ".\n\n";
  if (!cause.fixes.empty()) text += "**Fix.** " + markdown::fix(cause.fixes[0]);
  if (const std::string why = evidence_after_headline(cause); !why.empty()) text += "**Why.** " + prose(why) + "\n\n";
  for (std::size_t i = 1; i < cause.fixes.size(); ++i) text += "**Else.** " + markdown::fix(cause.fixes[i]);
  for (const Fix& step : cause.next) text += "**Next.** " + markdown::fix(step);
  if (!cause.decide.empty()) text += "**To be sure.** " + prose(cause.decide) + "\n\n";
  return text + code(cause.id) + (cause.owner.empty() ? "" : ownership_label(cause) + prose(ownership_of(cause))) +
         ".\n\n";
}

std::string headline_section(const Headline& headline) {
  std::string text = headline.text();
  text[0] = static_cast<char>(std::toupper(text[0]));
  return "### " + prose(text) + "\n\n";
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
    const std::string place = code(place_of(group.first));
    text += fmt::format("- {}: {}{}\n", label_of(group.relation), prose(group.summary),
                        place.empty() ? "" : " (" + place + ")");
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
  text += probes_section(diagnosis.probes, relevant_results(diagnosis));
  for (const Cause& cause : diagnosis.side_findings) text += prose(side_note(cause)) + "\n\n";
  return text;
}

std::string test_names(const Diagnosis& diagnosis, std::size_t max_named) {
  std::vector<std::string> names = some_tests(diagnosis, max_named);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == diagnosis.tests[i]) names[i] = code(names[i]);
  }
  return join(names, ", ");
}

std::string crash_section(const Diagnosis& diagnosis) {
  const Cause* first = leading_cause(diagnosis);
  std::string text = headline_section(headline_of(diagnosis));
  if (!diagnosis.tests.empty()) text += fmt::format("Failed: {}\n\n", test_names(diagnosis, max_markdown_tests));
  if (diagnosis.origin) {
    const std::string place = code(describe_origin(*diagnosis.origin) + "  " + describe_gpu(diagnosis.site));
    text += (place.empty() ? "" : place + "\n\n") + fenced(diagnosis.origin->message, "text");
  }
  if (const std::string owner = describe_owner(diagnosis.raised_by); !owner.empty())
    text += fmt::format("Raised by: {}\n\n", prose(owner));
  if (diagnosis.user_frame) {
    const std::string line = code(diagnosis.user_frame->code);
    text += fmt::format("Your code: {}{}\n\n", code(describe_frame(*diagnosis.user_frame)),
                        line.empty() ? "" : ": " + line);
  }
  if (diagnosis.ranks) text += ranks_section(*diagnosis.ranks);
  if (first != nullptr) text += cause_section(*first);
  if (first == nullptr && !diagnosis.advice.empty())
    text += fmt::format("The message says: {}\n\n", code(join(diagnosis.advice, " ")));

  text += alternatives(diagnosis, first != nullptr ? 1 : 0);
  if (const std::string advice = next_step(diagnosis); !advice.empty()) text += prose(advice) + "\n\n";
  text += notes_section(diagnosis);
  return text + (diagnosis.origin ? markdown::folded(particulars(diagnosis)) : particulars(diagnosis));
}

// The list comes first, so that a report which has to be shortened still names every cause.
std::string test_run_section(const Diagnosis& run) {
  constexpr std::size_t max_named = 2;
  std::string text = fmt::format("## {}\n\n", first_line_of(run));
  for (std::size_t i = 0; i < run.groups.size() && i < max_markdown_groups; ++i) {
    const Diagnosis& group = run.groups[i];
    text += fmt::format("{}. {} ({})\n\n", i + 1, prose(headline_of(group).text()),
                        group.tests.empty() ? "tied to no test" : test_names(group, max_named));
  }
  if (run.groups.size() > max_markdown_groups)
    text += fmt::format("And {} more.\n\n", run.groups.size() - max_markdown_groups);
  for (std::size_t i = 0; i < run.groups.size() && i < max_groups_in_full; ++i) text += crash_section(run.groups[i]);
  return text;
}

}  // namespace

std::string markdown_report(const Diagnosis& diagnosis) {
  const std::string text = diagnosis.groups.size() > 1 ? test_run_section(diagnosis) : crash_section(diagnosis);
  return std::string(trim_end(text)) + "\n";
}

std::string markdown_background(const Diagnosis& diagnosis, std::size_t causes_told) {
  return (diagnosis.ranks ? ranks_section(*diagnosis.ranks) : "") + alternatives(diagnosis, causes_told) +
         notes_section(diagnosis) + particulars(diagnosis);
}

std::string markdown_report(const ProbeReport& probes, const std::vector<Cause>& causes) {
  std::string text = probes_section(probes, probes.results);
  for (const Cause& cause : causes) text += headline_section(headline_of(cause)) + cause_section(cause);
  for (const std::string& note : probes.notes) text += "Note: " + prose(note) + ".\n\n";
  return std::string(trim_end(text)) + "\n";
}

}  // namespace checkfail
