#include "bot/answer/question.h"

#include <fmt/format.h>

#include <algorithm>

#include "text/strings.h"

namespace checkfail::bot {
namespace {

using Names = std::vector<std::string>;

void add_once(Names& list, const std::string& item) {
  if (std::find(list.begin(), list.end(), item) == list.end()) list.push_back(item);
}

// Adds to `names` the missing facts that keep `term` undecided. Returns false if no fact could make the term true
// because it needs a probe.
bool add_unknowns(const Term& term, const Context& context, Names& names) {
  if (term.type == Term::Type::name) {
    if (term.text.starts_with("probe.")) return false;
    if (!context.get(term.text)) add_once(names, term.text);
    return true;
  }
  if (term.type != Term::Type::call || term.text == "holds" || term.text == "known") return true;
  const bool one_will_do = term.text == "or" || term.text == "first";
  Names more = names;
  std::size_t reachable = 0;
  for (const Term& argument : term.arguments) reachable += add_unknowns(argument, context, more) ? 1 : 0;
  if (one_will_do ? reachable == 0 : reachable < term.arguments.size()) return false;
  names = std::move(more);
  return true;
}

Names missing_facts(const Judgement& origin, const Diagnosis& diagnosis, const Context& context) {
  Names names;
  const auto consider = [&](const Expression& condition) {
    if (condition && !condition.value(context)) add_unknowns(condition.root(), context, names);
  };
  consider(origin.signature->usual.likely);
  for (const Meaning& meaning : origin.signature->cases) {
    const Cause* cause = meaning.causes.empty() ? nullptr : find_rule(diagnosis.causes, meaning.causes[0]);
    const bool in_view = cause != nullptr && static_cast<std::size_t>(cause - diagnosis.causes.data()) < causes_in_view;
    const bool would_settle = meaning.likely && (cause != nullptr || meaning.causes.empty());
    if (in_view || would_settle) consider(meaning.when);
  }
  if (origin.special != nullptr) consider(origin.special->likely);
  // Evidence about the top cause can demote it. Evidence about the others would only reorder a list of guesses.
  const Cause& first = diagnosis.causes[0];
  for (const EvidenceRule& evidence : find_rule(context.book->causes, first.id)->evidence) consider(evidence.when);
  if (const auto name = context.look_up("question-fact", first.id); name && !context.get(*name)) add_once(names, *name);
  return names;
}

std::string packaging_of(const Diagnosis& diagnosis, const Context& context) {
  const std::vector<Frame>& frames = diagnosis.origin->frames;
  const bool python = context.get("python") || context.get("install.path") ||
                      diagnosis.origin->exception_type.ends_with("Error") ||
                      std::any_of(frames.begin(), frames.end(), [](const Frame& frame) { return frame.python; });
  return python ? context.get("installer").value_or("pip") : "native";
}

bool was_probed(const Cause& cause, const ProbeReport& probes) {
  return probes.match == EnvironmentMatch::same &&
         std::any_of(cause.probes.begin(), cause.probes.end(), [&](const std::string& id) {
           const ProbeResult* result = find_rule(probes.results, id);
           return result != nullptr && result->status != ProbeStatus::skipped;
         });
}

}  // namespace

std::optional<Question> deciding_question(const Analysis& analysis, const Diagnosis& diagnosis,
                                          const std::vector<NamedText>& texts) {
  if (diagnosis.causes.empty() || diagnosis.causes[0].confidence != Confidence::possible) return std::nullopt;
  if (was_probed(diagnosis.causes[0], diagnosis.probes)) return std::nullopt;  // A command would add nothing.
  const Context context = analysis.context();
  const std::string system = fmt::format("; {}; {}; {}", context.get("gpu.vendor").value_or("nvidia"),
                                         context.get("os").value_or("unknown"), packaging_of(diagnosis, context));
  Question question;
  for (const std::string& name : missing_facts(*analysis.origin(), diagnosis, context)) {
    const auto subject = context.look_up("question-subject", name);
    const auto command = subject ? context.look_up("question-command", *subject + system) : std::nullopt;
    if (!command) continue;
    const auto output = context.look_up("question-answered", *command);
    const Pattern answer(output.value_or(""));
    if (output &&
        std::any_of(texts.begin(), texts.end(), [&](const NamedText& text) { return answer.matches(text.text); }))
      continue;
    add_once(question.subjects, *subject);
    add_once(question.commands, *command);
  }
  return question.commands.empty() ? std::nullopt : std::optional(question);
}

}  // namespace checkfail::bot
