#include "bot/answer/comment.h"

#include <fmt/format.h>

#include "bot/answer/earlier_issues.h"
#include "bot/answer/rule_links.h"
#include "report/headline.h"
#include "report/markdown.h"
#include "report/markdown_report.h"
#include "report/wording.h"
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

std::string quotation(const Verdict& verdict) {
  const Event& origin = *verdict.diagnosis.origin;
  const std::string line = ", line " + std::to_string(origin.line);
  const std::string place = origin.file == "title"              ? "the title"
                            : origin.file == "issue"            ? "your report"
                            : origin.file.starts_with("reply ") ? "your reply"
                                                                : code(origin.file) + line;
  return fmt::format("{} {}:\n\n{}", verdict.error_changed ? "The latest error, from" : "From", place,
                     fenced(origin.message, "text", max_quote_bytes));
}

// A reporter has never heard of checkfail, so the offer says where to get it.
std::string probe_offer(const std::string& purpose, const Settings& settings, const std::string& about) {
  const std::string offer = fmt::format(
      "On Linux, checkfail can {}: run `checkfail probe --format json` in the environment that crashed, and paste its "
      "output here. To get it",
      purpose);
  if (!settings.probe_install.empty()) return offer + ":\n\n" + fenced(settings.probe_install, "sh");
  if (about.empty()) return offer + ", ask a maintainer for its wheel, and `pip install` that file.\n\n";
  return fmt::format(
      "{}, see [checkfail's page](<{}>): `pip install` the wheel of a release, or build it from source.\n\n", offer,
      about);
}

// Adds the answer to `sections`. Returns the part that belongs in the collapsed details.
std::string add_answer(const Verdict& verdict, const RuleLinks& links, Sections& sections) {
  const Cause& cause = verdict.diagnosis.causes[0];
  const bool confirmed = cause.confidence == Confidence::confirmed;
  sections.push_back(fmt::format("{}{} ({}{})\n\n", confirmed ? "**Confirmed cause:** " : "**Likely cause:** ",
                                 links.prose(headline_of(cause).statement), code(cause.id),
                                 confirmed ? ", confirmed by your probe report" : ""));
  sections.push_back(quotation(verdict));
  if (const std::string why = evidence_after_headline(cause); !why.empty())
    sections.push_back(links.prose(why) + "\n\n");
  std::string more;
  for (std::size_t i = 0; i < cause.fixes.size(); ++i) {
    if (i < fixes_in_view) {
      sections.push_back((i == 0 ? "**Fix.** " : "") + links.fix(cause.fixes[i]));
    } else {
      more += (more.empty() ? "**More to try.** " : "") + links.fix(cause.fixes[i]);
    }
  }
  for (const Fix& step : cause.next) {
    const std::string text = "**Next.** " + links.fix(step);
    if (cause.fixes.empty()) {
      sections.push_back(text);
    } else {
      more += text;
    }
  }
  return more;
}

// Adds the causes that are still possible. Returns how many it listed.
std::size_t add_candidates(const Verdict& verdict, const RuleLinks& links, Sections& sections) {
  const Diagnosis& diagnosis = verdict.diagnosis;
  sections.emplace_back("**The cause is not certain yet.**\n\n");
  sections.push_back(quotation(verdict));
  std::string list;
  std::size_t told = 0;
  for (; told < diagnosis.causes.size() && told < causes_in_view; ++told) {
    const Cause& cause = diagnosis.causes[told];
    if (cause.confidence == Confidence::ruled_out) break;
    list += fmt::format("- {} ({}){}\n", prose(title_of(cause)), code(cause.id),
                        cause.evidence.empty() ? "" : ". " + links.prose(join(cause.evidence, " ")));
  }
  sections.push_back((told == 1 ? "A possible cause:\n\n" : "Possible causes:\n\n") + list + "\n");
  if (const std::optional<Question>& question = verdict.question) {
    sections.push_back(
        fmt::format("The report lacks {}. **Could you run this where it crashed, and paste the output?**\n\n{}",
                    prose(in_words(question->subjects)), fenced(join(question->commands, "\n"), "sh")));
  } else if (const std::string steps = next_steps_of(diagnosis.causes[0]); !steps.empty()) {
    sections.push_back("**To be sure.** " + links.prose(steps) + "\n\n");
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

struct Body {
  Sections sections;
  std::string details;
};

Body diagnosis_body(const Verdict& verdict, const Project& project, const std::string& about) {
  const Diagnosis& diagnosis = verdict.diagnosis;
  const RuleLinks links(diagnosis, project.rules->book);
  Body body;
  Sections& sections = body.sections;
  std::size_t told = 0;
  const Confidence confidence = diagnosis.causes.empty() ? Confidence::ruled_out : diagnosis.causes[0].confidence;
  if (!diagnosis.origin) {
    sections.emplace_back("No failure was found in the text of this report.\n\n");
  } else if (confidence == Confidence::ruled_out) {
    sections.emplace_back(diagnosis.causes.empty() ? "**No rule matches this error.**\n\n"
                                                   : "**Every known cause of this error is ruled out.**\n\n");
    sections.push_back(quotation(verdict));
  } else if (confidence == Confidence::possible) {
    told = add_candidates(verdict, links, sections);
    if (verdict.probes_would_help) sections.push_back(probe_offer("test your setup", project.settings, about));
  } else {
    told = 1;
    body.details = add_answer(verdict, links, sections);
    if (verdict.probes_would_help) body.details += probe_offer("confirm this", project.settings, about);
  }
  sections.push_back(what_the_probes_changed(diagnosis));
  body.details += markdown_background(diagnosis, told);
  return body;
}

// What the project found outranks general advice. That stays in view only where nothing speaks against it.
Body body_after(const history::Resolution& resolution, Verdict verdict, const Project& project,
                const std::string& about) {
  if (verdict.worth != Verdict::Worth::answer) return {{quotation(verdict)}};
  Cause& cause = verdict.diagnosis.causes[0];
  const auto is_replaced = [&](const Fix& fix) {
    return resolution.answer && replaces(*resolution.answer, fix, project.rules->book);
  };
  // The other fixes rest on the same reading of the error as the first.
  if (!cause.fixes.empty() && is_replaced(cause.fixes[0])) return {{quotation(verdict)}};
  std::erase_if(cause.fixes, is_replaced);
  std::erase_if(cause.next, is_replaced);
  Body general = diagnosis_body(verdict, project, about);
  general.sections.insert(general.sections.begin(), "If that does not help:\n\n");
  // A change to the project shows that the fault was there, and not in the reporter's setup.
  if (resolution.change) return {{quotation(verdict)}, join(general.sections, "") + general.details};
  return general;
}

Body body_of(const Verdict& verdict, std::vector<Duplicate> duplicates, const Project& project,
             const std::string& about) {
  if (!duplicates.empty() && duplicates[0].resolution) {
    Body body = body_after(*duplicates[0].resolution, verdict, project, about);
    body.sections.insert(body.sections.begin(), solved_section(duplicates[0]));
    duplicates.erase(duplicates.begin());
    body.sections.push_back(reported_section(duplicates));
    return body;
  }
  if (!duplicates.empty() && (verdict.suppressed() || verdict.diagnosis.causes.empty()))
    return {{reported_section(duplicates), quotation(verdict)}};
  if (verdict.suppressed()) return {{"This needs a maintainer's attention; there is no automatic advice for it.\n\n"}};
  Body body = diagnosis_body(verdict, project, about);
  // Guesses that would not have been worth a comment by themselves do not lead one.
  const bool guesses =
      verdict.worth == Verdict::Worth::little && verdict.diagnosis.probes.match != EnvironmentMatch::same;
  if (guesses && !duplicates.empty())
    return {{reported_section(duplicates), quotation(verdict)}, join(body.sections, "") + body.details};
  body.sections.push_back(reported_section(duplicates));
  return body;
}

}  // namespace

std::string write_comment(const Verdict& verdict, std::vector<Duplicate> duplicates, const Project& project,
                          const std::string& about) {
  const std::string name = about.empty() ? "checkfail" : "[checkfail](<" + about + ">)";
  const std::string footer =
      "<sub>An automatic diagnosis by " + name +
      ", which can be wrong. It is updated from the reporter's replies until a maintainer answers; a "
      "maintainer's `/checkfail` runs it again.</sub>\n";
  Body body = body_of(verdict, std::move(duplicates), project, about);
  if (!body.details.empty()) body.sections.push_back(markdown::folded(body.details));

  // Drop whole sections, since truncating one could leave a code fence open.
  std::string text = marker(verdict.worth == Verdict::Worth::muted ? "" : strong_fingerprint(verdict.diagnosis));
  for (const std::string& section : body.sections) {
    if (text.size() + section.size() + footer.size() <= max_comment_bytes) text += section;
  }
  return text + footer;
}

}  // namespace checkfail::bot
