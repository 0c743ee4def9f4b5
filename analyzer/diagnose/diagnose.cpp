#include "diagnose/diagnose.h"

#include <algorithm>

#include "diagnose/advice.h"
#include "diagnose/causes.h"
#include "diagnose/ending.h"
#include "diagnose/fingerprint.h"
#include "diagnose/fixes.h"
#include "diagnose/frames.h"
#include "diagnose/framework.h"
#include "diagnose/probe_plan.h"
#include "diagnose/rank_table.h"
#include "diagnose/related.h"
#include "diagnose/sites.h"
#include "packages/computed_tables.h"
#include "text/strings.h"

namespace checkfail {
namespace {

std::vector<std::string> notes_on(const Findings& findings, const Diagnosis& diagnosis) {
  std::vector<std::string> notes = findings.warnings;
  if (findings.empty)
    notes.emplace_back(findings.failed ? "the output was empty"
                                       : "the input was empty; errors go to standard error, so pipe with 2>&1");
  if (const auto file = std::ranges::find(findings.files, true, &InputFile::not_utf8); file != findings.files.end())
    notes.push_back(file->name +
                    " is not UTF-8 or UTF-16, so messages in its language cannot be read; convert it with iconv");
  if (!diagnosis.origin) {
    if (!findings.activity.empty()) return notes;
    if (findings.ends_in_progress) {
      notes.emplace_back(
          "the log ends abruptly, while the program was still working; if it died, pass its exit status with --status "
          "N");
    } else if (!findings.empty && findings.files.size() == 1 && findings.files[0].ends_mid_line &&
               findings.files[0].lines > 1) {
      notes.emplace_back("the text ends in the middle of a line, and may have been cut short");
    }
    return notes;
  }
  const Event& origin = *diagnosis.origin;
  if (origin.kind == EventKind::stack)
    notes.emplace_back("the text has a stack trace but not its error message; include the lines around it");
  if (origin.clipped) notes.emplace_back("the message is very long; its middle was clipped");
  if (origin.frames_omitted > 0)
    notes.push_back(counted(origin.frames_omitted, "frame") + " omitted from the middle of the stack");
  return notes;
}

std::string account_without_cause(const Judgement& origin, const Context& context) {
  if (origin.signature == nullptr) return "";
  std::vector<std::string> sentences = explanation(origin, context);
  const bool by_case = origin.special != nullptr && !origin.special->decide.empty();
  const Template& decide = (by_case ? *origin.special : origin.signature->usual).decide;
  if (!decide.empty() && !is_contradicted(decide, context)) sentences.push_back(decide.fill(context).value_or(""));
  return collapse_space(join(sentences, " "));
}

Judgement in_its_setting(Judgement judgement, const Context& context) {
  const auto ending = judgement.causes.empty() ? std::nullopt : context.look_up("ending-of-cause", judgement.causes[0]);
  if (ending == "stopped") judgement.ending = Ending::stopped;
  if (ending == "stalled" || judgement.event->kind == EventKind::stall) judgement.ending = Ending::stalled;
  judgement.likely = judgement.likely && !judgement.event->printed_by_test;
  judgement.of_side_process = context.look_up("side-process-log", judgement.event->file).has_value();
  judgement.lacks_input = !judgement.causes.empty() && context.look_up("follows-a-death", judgement.causes[0]);
  return judgement;
}

}  // namespace

Analysis::Analysis(const Rulebook& book, const Findings& findings, Machine machine)
    : book_(book), findings_(findings), machine_(std::move(machine)) {
  for (const Event& event : findings.events) {
    for (const SignatureMatch& match : event.matches) {
      if (!book.signatures[match.signature].when) seen_.insert(book.signatures[match.signature].id);
    }
  }
  // Conditions read the framework and other events' signatures, which in turn depend on conditions. A second round
  // settles both. It is skipped if the first changed nothing that a condition read.
  bool answers_changed = true;
  LastAnswers last_answers;
  for (int round = 0; round < 2; ++round) {
    std::string framework = choose_framework(book, findings, origin());
    if (framework == framework_ && !answers_changed) break;
    framework_ = std::move(framework);
    found_ = {};
    std::set<std::string, std::less<>> asked;
    facts_ = derive_facts(nullptr, &asked);
    if (!machine_.packages) logged_packages_ = inventory_from(facts_, framework_, Context(book).tables());
    Context scope = context();
    scope.globs_asked = &asked;
    scope.last_answers = &last_answers;
    judged_.clear();
    for (const Event& event : findings.events) judged_.push_back(in_its_setting(judge(event, scope), scope));
    answers_changed = false;
    for (const Judgement& judgement : judged_) {
      if (judgement.signature == nullptr || !seen_.insert(judgement.signature->id).second) continue;
      for (const std::string& glob : asked)
        answers_changed = answers_changed || fits_glob(glob, judgement.signature->id);
    }
    found_ = find_origin(judged_, findings);
  }
  for (const Judgement& judgement : judged_) {
    if (origin() == nullptr || judgement.signature == nullptr || judgement.signature != origin()->signature) continue;
    siblings_.push_back(&judgement.captures);
    if (origin()->event->frames.empty() && !judgement.event->frames.empty()) traceback_ = judgement.event;
  }
}

Context Analysis::context() const {
  Context result(book_);
  result.facts = &facts_;
  result.signatures_seen = &seen_;
  result.framework = framework_;
  result.packages = machine_.packages ? &*machine_.packages : &logged_packages_;
  result.variables = &machine_.variables;
  result.siblings = &siblings_;
  result.origin_traceback = traceback_;
  if (traceback_ != nullptr) result.origin_without_frames = origin()->event;
  result.interpreter = result.packages->python;
  return origin() != nullptr ? focus(result, *origin()) : result;
}

Facts Analysis::derive_facts(const Values* observations, std::set<std::string, std::less<>>* globs_asked) const {
  Facts facts = findings_.facts;
  if (const auto version = facts.find("version." + framework_); version != facts.end())
    facts.emplace("framework_version", version->second);
  Context scope(book_);
  scope.facts = &facts;
  scope.signatures_seen = &seen_;
  scope.framework = framework_;
  scope.variables = &machine_.variables;
  scope.observations = observations;
  scope.globs_asked = globs_asked;
  for (bool grew = true; grew;) {
    grew = false;
    for (const Derivation& rule : book_.derivations) {
      if (facts.contains(rule.name) || !rule.when.allows(scope)) continue;
      const MaybeValue value = rule.value.value(scope);
      if (!value) continue;
      Fact fact{value->text};
      // A fact that only renames another keeps that fact's source line.
      for (const Term& term : rule.value.root().arguments) {
        const auto same = facts.find(term.text);
        if (fact.line == 0 && same != facts.end() && same->second.value == fact.value) fact = same->second;
      }
      facts.emplace(rule.name, std::move(fact));
      grew = true;
    }
  }
  return facts;
}

bool Analysis::is_trusted() const {
  return origin() == nullptr || origin()->signature == nullptr || book_.trusts(origin()->signature->place);
}

std::vector<std::string> Analysis::wanted_probes() const {
  std::vector<std::string> ids;
  if (origin() == nullptr || !is_trusted()) return ids;
  for (const Cause& cause : weigh_causes(*origin(), context())) {
    if (cause.confidence != Confidence::ruled_out) ids.insert(ids.end(), cause.probes.begin(), cause.probes.end());
  }
  for (const ProbeRule& probe : book_.probes) {
    if (probe.wanted.is_true(context())) ids.push_back(probe.id);
  }
  return ids;
}

std::vector<Judgement> Analysis::last_attempt() const {
  return {judged_.begin() + static_cast<std::ptrdiff_t>(found_.attempt_start), judged_.end()};
}

Site Analysis::site() const {
  return origin() != nullptr ? site_of(*origin(), last_attempt(), book_) : Site();
}

void Analysis::locate(Diagnosis& diagnosis) const {
  const std::vector<Judgement> events = last_attempt();
  diagnosis.site = site_of(*origin(), events, book_);
  diagnosis.ranks = table_ranks(events, context(), !findings_.warnings.empty());
  if (!diagnosis.origin) return;
  Event& event = *diagnosis.origin;
  if (event.host.empty()) event.host = diagnosis.site.host;
  if (const auto rank = global_rank(*origin(), events, book_); rank && rank != event.rank) {
    event.rank = rank;
    event.ranks = {*rank};
  }
}

Diagnosis Analysis::conclude(ProbeReport probes, bool searching) const {
  Diagnosis diagnosis{
      .framework = framework_, .origin_steps = found_.steps, .facts = facts_, .probes = std::move(probes)};
  Values observations = observations_of(diagnosis.probes.results);
  Context scope = context();
  scope.searching = searching;
  if (diagnosis.probes.match == EnvironmentMatch::same) {
    diagnosis.facts = derive_facts(&observations);
    scope.facts = &diagnosis.facts;
    scope.observations = &observations;
    scope.interpreter = diagnosis.probes.environment.python;
  } else {
    std::erase_if(observations, [&](const auto& entry) { return !holds_anywhere(entry.first, book_); });
    if (!observations.empty()) scope.observations = &observations;
  }
  if (const Judgement* first = origin()) {
    diagnosis.origin = *first->event;
    locate(diagnosis);
    diagnosis.signature = first->signature_id();
    diagnosis.matched = first->matched;
    diagnosis.causes = weigh_causes(*first, scope);
    // Most environments have some fault in their packages, which is not worth a word beside another error.
    Context without_packages = scope;
    without_packages.packages = nullptr;
    if (diagnosis.probes.match == EnvironmentMatch::same)
      diagnosis.side_findings = causes_shown_by_probes(without_packages);
    std::erase_if(diagnosis.side_findings,
                  [&](const Cause& cause) { return find_rule(diagnosis.causes, cause.id) != nullptr; });
    diagnosis.outcome = diagnosis.causes.empty() ? Outcome::unrecognized : Outcome::diagnosed;
    read_frames(diagnosis, findings_.events, scope);
    if (diagnosis.causes.empty()) diagnosis.next = account_without_cause(*first, scope);
    diagnosis.advice = advice_in(*diagnosis.origin, book_);
    const Fingerprint fingerprint = fingerprint_of(*diagnosis.origin);
    diagnosis.fingerprint = fingerprint.text;
    diagnosis.fingerprint_weak = fingerprint.weak;
    diagnosis.fingerprint_parts = fingerprint.parts;
  }
  diagnosis.layers = layers_of(book_, findings_, origin());
  if (origin() == nullptr) diagnosis.activity = findings_.activity;
  diagnosis.ending = ending_of(origin(), findings_);
  if (!found_.origin && found_.earlier_failure) diagnosis.earlier_failure = *judged_[*found_.earlier_failure].event;
  diagnosis.related = group_related(judged_, found_, scope);
  diagnosis.notes = notes_on(findings_, diagnosis);
  diagnosis.notes.insert(diagnosis.notes.end(), book_.notes.begin(), book_.notes.end());
  return diagnosis;
}

}  // namespace checkfail
