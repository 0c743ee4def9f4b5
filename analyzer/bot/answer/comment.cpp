#include "bot/answer/comment.h"

#include <fmt/format.h>

#include "report/headline.h"
#include "report/markdown.h"
#include "report/markdown_report.h"
#include "report/wording.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

using markdown::code;
using markdown::fenced;
using markdown::prose;
using Sections = std::vector<std::string>;

constexpr std::size_t max_comment_bytes = 60000;  // GitHub refuses more than 65,536 characters.
constexpr std::size_t max_quote_bytes = 700;
constexpr std::size_t fixes_in_view = 2;

std::string in_words(std::vector<std::string> items) {
  const std::string last = items.back();
  items.pop_back();
  return items.empty() ? last : join(items, ", ") + " and " + last;
}

std::string quotation(const Event& origin) {
  const std::string line = ", line " + std::to_string(origin.line);
  const std::string place = origin.file == "title"              ? "the title"
                            : origin.file == "issue"            ? "your report"
                            : origin.file.starts_with("reply ") ? "your reply"
                                                                : code(origin.file) + line;
  return fmt::format("From {}:\n\n{}", place, fenced(origin.message, "text", max_quote_bytes));
}

std::string probe_offer(const std::string& name, const std::string& purpose) {
  return fmt::format(
      "On Linux, {} can {}: run `checkfail probe --format json` in the environment that crashed, and paste its output "
      "here.\n\n",
      name, purpose);
}

// Adds the answer to `sections`. Returns the part that belongs in the collapsed details.
std::string add_answer(const Diagnosis& diagnosis, Sections& sections) {
  const Cause& cause = diagnosis.causes[0];
  const bool confirmed = cause.confidence == Confidence::confirmed;
  sections.push_back(fmt::format("{}{} ({}{})\n\n", confirmed ? "**Confirmed cause:** " : "**Likely cause:** ",
                                 prose(headline_of(cause).statement), code(cause.id),
                                 confirmed ? ", confirmed by your probe report" : ""));
  sections.push_back(quotation(*diagnosis.origin));
  if (const std::string why = evidence_after_headline(cause); !why.empty()) sections.push_back(prose(why) + "\n\n");
  std::string more;
  for (std::size_t i = 0; i < cause.fixes.size(); ++i) {
    if (i < fixes_in_view) {
      sections.push_back((i == 0 ? "**Fix.** " : "") + markdown::fix(cause.fixes[i]));
    } else {
      more += (more.empty() ? "**More to try.** " : "") + markdown::fix(cause.fixes[i]);
    }
  }
  for (const Fix& step : cause.next) {
    const std::string text = "**Next.** " + markdown::fix(step);
    if (cause.fixes.empty()) {
      sections.push_back(text);
    } else {
      more += text;
    }
  }
  return more;
}

// Adds the causes that are still possible. Returns how many it listed.
std::size_t add_candidates(const Verdict& verdict, Sections& sections) {
  const Diagnosis& diagnosis = verdict.diagnosis;
  sections.emplace_back("**The cause is not certain yet.**\n\n");
  sections.push_back(quotation(*diagnosis.origin));
  std::string list;
  std::size_t told = 0;
  for (; told < diagnosis.causes.size() && told < causes_in_view; ++told) {
    const Cause& cause = diagnosis.causes[told];
    if (cause.confidence == Confidence::ruled_out) break;
    list += fmt::format("- {} ({}){}\n", prose(title_of(cause)), code(cause.id),
                        cause.evidence.empty() ? "" : ". " + prose(join(cause.evidence, " ")));
  }
  sections.push_back((told == 1 ? "A possible cause:\n\n" : "Possible causes:\n\n") + list + "\n");
  if (const std::optional<Question>& question = verdict.question) {
    sections.push_back(
        fmt::format("The report lacks {}. **Could you run this where it crashed, and paste the output?**\n\n{}",
                    prose(in_words(question->subjects)), fenced(join(question->commands, "\n"), "sh")));
  } else if (const std::string steps = next_steps_of(diagnosis.causes[0]); !steps.empty()) {
    sections.push_back("**To be sure.** " + prose(steps) + "\n\n");
  }
  return told;
}

std::string what_the_probes_changed(const Diagnosis& diagnosis) {
  if (diagnosis.probes.match == EnvironmentMatch::elsewhere)
    return "Your probe report was not used as evidence, since " + prose(diagnosis.probes.reason) + ".\n\n";
  if (diagnosis.probes.match != EnvironmentMatch::same || diagnosis.causes.empty() ||
      diagnosis.causes[0].confidence == Confidence::confirmed)
    return "";
  std::vector<std::string> excluded;
  for (const Cause& cause : diagnosis.causes) {
    if (cause.confidence == Confidence::ruled_out) excluded.push_back(code(cause.id));
  }
  return excluded.empty() ? "Your probe report was read, but does not narrow down the cause.\n\n"
                          : "Your probe report rules out " + in_words(excluded) + ".\n\n";
}

std::string links(const std::vector<Duplicate>& duplicates) {
  std::vector<std::string> items;
  items.reserve(duplicates.size());
  for (const Duplicate& duplicate : duplicates)
    items.push_back(fmt::format("#{}{}", duplicate.number, duplicate.closed ? " (closed)" : " (open)"));
  return items.empty() ? "" : "**Reported before** with the same error: " + join(items, ", ") + "\n\n";
}

}  // namespace

std::string write_comment(const Verdict& verdict, const std::vector<Duplicate>& duplicates, const std::string& about) {
  const Diagnosis& diagnosis = verdict.diagnosis;
  const std::string name = about.empty() ? "checkfail" : "[checkfail](<" + about + ">)";
  const std::string footer =
      "<sub>An automatic diagnosis by " + name +
      ", which can be wrong. It is updated from the reporter's replies until a maintainer answers; a "
      "maintainer's `/checkfail` runs it again.</sub>\n";
  if (verdict.worth == Verdict::Worth::withheld)
    return marker("") + "This needs a maintainer's attention; there is no automatic advice for it.\n\n" + footer;

  Sections sections;
  std::string details;
  std::size_t told = 0;
  const Confidence confidence = diagnosis.causes.empty() ? Confidence::ruled_out : diagnosis.causes[0].confidence;
  if (!diagnosis.origin) {
    sections.emplace_back("No failure was found in the text of this report.\n\n");
  } else if (confidence == Confidence::ruled_out) {
    sections.emplace_back(diagnosis.causes.empty() ? "**No rule matches this error.**\n\n"
                                                   : "**Every known cause of this error is ruled out.**\n\n");
    sections.push_back(quotation(*diagnosis.origin));
  } else if (confidence == Confidence::possible) {
    told = add_candidates(verdict, sections);
    if (verdict.probes_would_help) sections.push_back(probe_offer(name, "test your setup"));
  } else {
    told = 1;
    details = add_answer(diagnosis, sections);
    if (verdict.probes_would_help) details += probe_offer(name, "confirm this");
  }
  sections.push_back(what_the_probes_changed(diagnosis));
  sections.push_back(links(duplicates));
  details += markdown_background(diagnosis, told);
  if (!details.empty()) sections.push_back(markdown::folded(details));

  // Drop whole sections, since truncating one could leave a code fence open.
  std::string text = marker(strong_fingerprint(diagnosis));
  for (const std::string& section : sections) {
    if (text.size() + section.size() + footer.size() <= max_comment_bytes) text += section;
  }
  return text + footer;
}

std::vector<std::int64_t> links_in(std::string_view comment) {
  static const Pattern line(
      R"(\n\*\*Reported before\*\*[^#\n]*#(\d{1,9})(?:[^#\n]*#(\d{1,9}))?(?:[^#\n]*#(\d{1,9}))?)");
  std::vector<std::int64_t> numbers;
  const Match match = line.find(comment);
  for (std::size_t group = 1; match && group <= 3; ++group) {
    if (const auto number = to_integer(match[group])) numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace checkfail::bot
