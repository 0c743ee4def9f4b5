#include "bot/answer/verdict.h"

#include <algorithm>

#include "engine/engine.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

using Worth = Verdict::Worth;

// An error in the title is a fragment of the one in the body, so it is used only if the body has none.
Findings read_report(const std::string& title, const std::vector<NamedText>& texts, const Rules& rules) {
  const std::string title_line = title + "\n";
  std::vector<std::pair<std::string, std::string_view>> parts;
  parts.reserve(texts.size() + 1);
  for (const NamedText& text : texts) parts.emplace_back(text.name, text.text);
  parts.emplace_back("title", title_line);
  Findings findings = collect_texts(parts, rules.matcher);
  Findings untitled = findings;
  std::erase_if(untitled.events, [](const Event& event) { return event.file == "title"; });
  return Analysis(rules.book, untitled).origin() != nullptr ? untitled : findings;
}

// A fix is generic if its cause suggests it, in the same words, for every crash.
bool has_specific_fix(const Cause& cause, const Rulebook& book) {
  const std::vector<FixRule>& rules = find_rule(book.causes, cause.id)->fixes;
  return !cause.next.empty() || std::any_of(cause.fixes.begin(), cause.fixes.end(), [&](const Fix& fix) {
    return !fix.command.empty() || std::none_of(rules.begin(), rules.end(), [&](const FixRule& rule) {
      return !rule.when && rule.text.source() == fix.text;
    });
  });
}

// Advice to fix the program is wrong for a reporter if the failing code is the project's own. So is generic
// installation advice if the project's own package failed to load.
bool concerns_package(const Diagnosis& diagnosis, const std::string& package) {
  const Event& origin = *diagnosis.origin;
  for (const char* after : {"'", "."}) {
    if (contains(first_line(origin), std::string("'").append(package).append(after))) return true;
  }
  return diagnosis.causes[0].owner == "program" &&
         std::any_of(origin.frames.begin(), origin.frames.end(), [&](const Frame& frame) {
           std::string path = "/" + frame.file;
           std::replace(path.begin(), path.end(), '\\', '/');
           return contains(path, "/" + package + "/") || frame.function.starts_with(package + "::");
         });
}

std::string why_withheld(const Diagnosis& diagnosis, const Settings& settings) {
  if (diagnosis.causes.empty()) return "";
  for (const std::string& glob : settings.muted) {
    if (fits_glob(glob, diagnosis.causes[0].id)) return "the cause " + diagnosis.causes[0].id + " is muted";
  }
  for (const std::string& package : settings.packages) {
    if (concerns_package(diagnosis, package)) return "the fault may be in " + package + ", the project's own package";
  }
  return "";
}

std::string why_no_answer(const Diagnosis& diagnosis, const Rulebook& book) {
  if (diagnosis.outcome == Outcome::no_failure) return "no failure was found in the text";
  if (diagnosis.outcome == Outcome::unrecognized) return "no rule matches the error";
  const Cause& first = diagnosis.causes[0];
  if (first.confidence == Confidence::ruled_out) return "every known cause is ruled out";
  if (first.confidence == Confidence::possible) return "the log is inconclusive, and no simple question would help";
  if (first.confidence == Confidence::likely && diagnosis.origin->in_prose)
    return "the error is only quoted in a sentence";
  return has_specific_fix(first, book) ? "" : "there is no specific fix for " + first.id;
}

bool probes_would_help(const Analysis& analysis, const Diagnosis& diagnosis, const Rulebook& book) {
  const auto os = analysis.context().get("os");
  if ((os && *os != "linux") || diagnosis.probes.match == EnvironmentMatch::same) return false;
  const std::vector<std::string> ids = analysis.wanted_probes();
  // `checkfail probe` has neither the log nor the live job, and some probes need one of them.
  const Context no_log(book);
  return std::any_of(ids.begin(), ids.end(), [&](const std::string& id) {
    const ProbeRule& probe = *find_rule(book.probes, id);
    return !probe.watched && std::none_of(probe.skips.begin(), probe.skips.end(),
                                          [&](const auto& skip) { return skip.first.is_true(no_log); });
  });
}

}  // namespace

Verdict judge_report(const std::string& title, const std::vector<NamedText>& texts, const Project& project) {
  const Rulebook& book = project.rules->book;
  const Settings& settings = project.settings;
  Findings findings = read_report(title, texts, *project.rules);
  Result result = diagnose(book, findings);
  Verdict verdict{std::move(result.diagnosis)};
  Diagnosis& diagnosis = verdict.diagnosis;
  diagnosis.notes = findings.warnings;  // The other notes are advice for the command line.
  diagnosis.notes.insert(diagnosis.notes.end(), book.notes.begin(), book.notes.end());
  verdict.reason = why_withheld(diagnosis, settings);
  if (!verdict.reason.empty()) {
    verdict.worth = Worth::withheld;
    return verdict;
  }
  std::erase_if(diagnosis.causes, [&](const Cause& cause) {
    return std::any_of(settings.muted.begin(), settings.muted.end(),
                       [&](const std::string& glob) { return fits_glob(glob, cause.id); });
  });

  const Analysis& analysis = *result.analysis;
  verdict.probes_would_help = probes_would_help(analysis, diagnosis, book);
  verdict.reason = why_no_answer(diagnosis, book);
  if (settings.speak == Settings::Speak::when_useful) verdict.question = deciding_question(analysis, diagnosis, texts);
  if (verdict.reason.empty()) verdict.worth = Worth::answer;
  if (verdict.question && !diagnosis.origin->in_prose) verdict.worth = Worth::question;
  return verdict;
}

std::string strong_fingerprint(const Diagnosis& diagnosis) {
  return diagnosis.fingerprint_weak ? "" : diagnosis.fingerprint;
}

}  // namespace checkfail::bot
