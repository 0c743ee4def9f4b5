#include "diagnose/causes.h"

#include <algorithm>
#include <tuple>

#include "diagnose/fixes.h"
#include "text/strings.h"

namespace checkfail {
namespace {

struct Weighed {
  Cause cause;
  int weight = 0;
  bool explained = false;  // Evidence of its own explains the origin, whatever the signature says.
};

const EvidenceRule* explaining_evidence(const CauseRule& rule, const Context& context) {
  const auto found = std::ranges::find_if(rule.evidence, [&](const EvidenceRule& evidence) {
    return evidence.explains_origin() && evidence.when.is_true(context);
  });
  return found == rule.evidence.end() ? nullptr : &*found;
}

void add_fixes_of(Cause& cause, const CauseRule& rule, const EvidenceRule* explaining, const Signature* signature,
                  const Context& context) {
  const auto all_of = [](const std::vector<FixRule>& fixes) {
    std::vector<const FixRule*> rules;
    rules.reserve(fixes.size());
    for (const FixRule& fix : fixes) rules.push_back(&fix);
    return rules;
  };
  // The signature's advice is for the faults that the log suggests, and not for the one that was found.
  if (explaining != nullptr) add_fixes(cause, {all_of(explaining->fixes)}, context);
  if (!cause.fixes.empty()) return;
  std::vector<const FixRule*> own = signature != nullptr ? all_of(signature->fixes) : std::vector<const FixRule*>();
  std::erase_if(own, [&](const FixRule* fix) {
    const std::vector<std::string>& usual = signature->usual.causes;
    return fix->cause.empty() ? usual.empty() || usual[0] != rule.id : fix->cause != rule.id;
  });
  add_fixes(cause, {own, all_of(rule.fixes)}, context);
}

std::string deciding_step(const CauseRule& rule, const Judgement& origin, const Context& context, bool first) {
  const Template* special = origin.special != nullptr ? &origin.special->decide : nullptr;
  for (const Template* decide :
       {first ? special : nullptr, first ? &origin.signature->usual.decide : nullptr, &rule.decide}) {
    if (decide == nullptr || decide->empty() || is_contradicted(*decide, context)) continue;
    if (auto text = decide->fill(context)) return std::move(*text);
  }
  return "";
}

// Omits probes for which the log has no input, such as a replay when it describes no convolution.
std::vector<std::string> useful_probes(const CauseRule& rule, const Context& log_alone) {
  std::vector<std::string> ids = rule.probes;
  std::erase_if(ids, [&](const std::string& id) {
    const ProbeRule* probe = find_rule(log_alone.book->probes, id);
    if (probe == nullptr) return true;
    const auto& skips = probe->skips;
    return std::any_of(skips.begin(), skips.end(),
                       [&](const auto& skip) { return !skip.first.reads("probe.") && skip.first.is_true(log_alone); });
  });
  return ids;
}

// A signature can override both: a preempted job and one at its time limit share a cause, but not a fix.
void assign_owner(Cause& cause, const CauseRule& rule, const Signature* signature) {
  const bool its_own =
      signature != nullptr && !signature->usual.causes.empty() && signature->usual.causes[0] == rule.id;
  cause.owner = its_own && !signature->owner.empty() ? signature->owner : rule.owner;
  cause.retry = its_own ? signature->retry.value_or(rule.retry) : rule.retry;
}

Weighed weigh(const CauseRule& rule, const Judgement& origin, const Context& context) {
  Context log_alone = context;
  log_alone.observations = nullptr;
  if (context.observations != nullptr && context.inventory().complete) log_alone.packages = nullptr;
  const EvidenceRule* explaining = explaining_evidence(rule, context);
  Weighed result{
      {.id = rule.id, .title = rule.title.fill(context).value_or(rule.id), .probes = useful_probes(rule, log_alone)}};
  std::vector<std::string> reasons_against;
  bool confirmed = false;
  bool tied_to_error = false;
  bool ruled_out = false;
  bool weakened = false;
  for (const EvidenceRule& evidence : rule.evidence) {
    if (evidence.explains_origin() ? &evidence != explaining : !evidence.when.is_true(context)) continue;
    // Evidence that holds without any probe comes from the log alone, and cannot confirm a cause.
    const bool confirms = (evidence.effect == Effect::confirms || evidence.effect == Effect::explains) &&
                          !evidence.when.is_true(log_alone);
    confirmed = confirmed || confirms;
    tied_to_error = tied_to_error || (confirms && (&evidence == explaining || evidence.when.reads("event.")));
    for (const std::string& name : evidence.when.names()) {
      if (name.starts_with("probe.")) result.cause.observations.push_back(name.substr(name.find('.') + 1));
    }
    ruled_out = ruled_out || evidence.effect == Effect::rules_out;
    weakened = weakened || evidence.effect == Effect::weakens;
    result.weight += evidence.effect == Effect::weakens ? -1 : evidence.effect == Effect::remarks ? 0 : 1;
    if (auto text = evidence.text.fill(context))
      (evidence.effect == Effect::rules_out ? reasons_against : result.cause.evidence).push_back(std::move(*text));
  }

  Cause& cause = result.cause;
  assign_owner(cause, rule, origin.signature);
  if (ruled_out && !confirmed) {
    cause.confidence = Confidence::ruled_out;
    cause.evidence = std::move(reasons_against);
    return result;
  }
  cause.evidence.insert(cause.evidence.end(), reasons_against.begin(), reasons_against.end());
  // A catch-all lists causes that the error may have. Finding such a fault on the machine does not tie it to the error,
  // unless the evidence looks at the error too.
  result.explained = explaining != nullptr;
  if (result.explained) cause.statement = explaining->text.fill(context).value_or("");
  const bool settled_by_log = result.explained || (origin.likely && origin.causes[0] == rule.id);
  const bool explains_origin = origin.signature == nullptr || origin.specific() || settled_by_log || tied_to_error;
  if (confirmed && !ruled_out && explains_origin) {
    cause.confidence = Confidence::confirmed;
  } else if (settled_by_log && (result.explained || !weakened) && !ruled_out) {
    cause.confidence = Confidence::likely;
  }
  add_fixes_of(cause, rule, explaining, origin.signature, context);
  return result;
}

}  // namespace

std::vector<Cause> weigh_causes(const Judgement& origin, const Context& context) {
  const Context focused = focus(context, origin);
  std::vector<Weighed> weighed;
  for (const std::string& id : origin.causes) {
    if (const CauseRule* rule = find_rule(context.book->causes, id)) weighed.push_back(weigh(*rule, origin, focused));
  }
  for (const CauseRule& rule : context.book->causes) {
    if (std::ranges::count(origin.causes, rule.id) == 0 && explaining_evidence(rule, focused) != nullptr)
      weighed.push_back(weigh(rule, origin, focused));
  }
  std::stable_sort(weighed.begin(), weighed.end(), [](const Weighed& a, const Weighed& b) {
    return std::tuple(a.cause.confidence, !a.explained, -a.weight) <
           std::tuple(b.cause.confidence, !b.explained, -b.weight);
  });

  std::vector<Cause> causes;
  for (Weighed& entry : weighed) {
    Cause& cause = entry.cause;
    const bool first = causes.empty();
    // Once the fault is found, what else the message might have meant is only noise.
    if (weighed[0].explained && cause.confidence != Confidence::confirmed && !first) continue;
    if (!first && cause.confidence == Confidence::likely) cause.confidence = Confidence::possible;
    if (cause.confidence == Confidence::possible)
      cause.decide = deciding_step(*find_rule(context.book->causes, cause.id), origin, focused, first);
    if (first && cause.confidence != Confidence::ruled_out && !entry.explained) {
      const std::vector<std::string> sentences = explanation(origin, context);
      cause.evidence.insert(cause.evidence.begin(), sentences.begin(), sentences.end());
      // A signature that settles its cause explains that cause. Any other describes the symptom, which suits a guess.
      const bool of_this_cause = origin.likely && origin.causes[0] == cause.id;
      if (of_this_cause || (!origin.likely && cause.confidence == Confidence::possible))
        cause.statement = opening_sentence(origin, context);
    }
    causes.push_back(std::move(cause));
  }
  return causes;
}

std::vector<Cause> causes_shown_by_probes(Context context) {
  context.event = nullptr;
  context.captures = nullptr;
  context.signature.clear();
  std::vector<Cause> causes;
  for (const CauseRule& rule : context.book->causes) {
    Cause cause = weigh(rule, {}, context).cause;
    if (cause.confidence == Confidence::confirmed) causes.push_back(std::move(cause));
  }
  return causes;
}

}  // namespace checkfail
