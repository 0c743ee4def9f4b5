#include "bot/answer/verdict.h"

#include <algorithm>

#include "bot/answer/latest_error.h"
#include "engine/engine.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

using Worth = Verdict::Worth;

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

bool is_muted(const Cause& cause, const Settings& settings) {
  return std::ranges::any_of(settings.muted, [&](const std::string& glob) { return fits_glob(glob, cause.id); });
}

std::string why_withheld(const Diagnosis& diagnosis, const Settings& settings, const Rulebook& book) {
  if (diagnosis.causes.empty()) return "";
  // The project wrote its own rules for just these errors.
  const Signature* signature = find_rule(book.signatures, diagnosis.signature);
  if (signature != nullptr && is_projects_own(signature->place, book)) return "";
  if (is_projects_own(find_rule(book.causes, diagnosis.causes[0].id)->place, book)) return "";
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

Verdict judge_report(const std::string& title, std::vector<NamedText> texts, const Project& project) {
  const Rulebook& book = project.rules->book;
  const Settings& settings = project.settings;
  for (NamedText& text : texts) {
    if (text.name == "issue") text.text = project.templates.remove_from(text.text);
  }
  auto [findings, first_post] = read_latest_error(title, texts, project);
  Result result = diagnose(book, findings);
  Verdict verdict{.diagnosis = std::move(result.diagnosis), .error_changed = first_post > 0};
  Diagnosis& diagnosis = verdict.diagnosis;
  diagnosis.notes = findings.warnings;  // The other notes are advice for the command line.
  diagnosis.notes.insert(diagnosis.notes.end(), book.notes.begin(), book.notes.end());
  verdict.crash = history::crash_key(diagnosis, book);
  const bool muted = !diagnosis.causes.empty() && is_muted(diagnosis.causes[0], settings);
  verdict.reason =
      muted ? "the cause " + diagnosis.causes[0].id + " is muted" : why_withheld(diagnosis, settings, book);
  if (!verdict.reason.empty()) {
    verdict.worth = muted ? Worth::muted : Worth::withheld;
    return verdict;
  }
  std::erase_if(diagnosis.causes, [&](const Cause& cause) { return is_muted(cause, settings); });
  // What a command showed before the error changed may be out of date, so it can be asked for again.
  std::erase_if(texts, [first = first_post](const NamedText& text) { return text.post < first; });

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
