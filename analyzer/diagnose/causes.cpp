#include "diagnose/causes.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "text/strings.h"

namespace checkfail {
namespace {

struct Weighed {
  Cause cause;
  int weight = 0;
};

// The command is built from the same values that the trial run uses.
std::optional<Fix> fill(const FixRule& rule, const Context& context) {
  const auto text = rule.text.fill(context);
  const auto command = rule.command.fill_command(context);
  if (!text || !command) return std::nullopt;
  Fix fix{.text = *text, .command = *command, .warning = rule.warning, .trial = rule.trial};
  for (const auto& [name, value_template] : rule.sets) {
    const auto value = value_template.fill_verbatim(context);
    if (!value) return std::nullopt;
    fix.sets[name] = *value;
    fix.command.append(fix.command.empty() ? "" : "; ").append(value->empty() ? "unset " : "export ").append(name);
    if (!value->empty()) fix.command.append("=").append(shell_path(*value));
  }
  return fix;
}

std::set<std::string> key_words(const std::string& text) {
  static const Pattern word(R"(\w{4,})");
  const std::string small = lowered(text);
  std::set<std::string> words;
  for (Match match = word.find(small); match; match = word.find(small, match.end())) words.emplace(match[0]);
  return words;
}

// A cause's general fix often repeats the signature's fix in other words.
bool repeats(const Fix& later, const Fix& earlier) {
  if (!later.command.empty()) return later.command == earlier.command;
  const std::set<std::string> said = key_words(earlier.text);
  const std::set<std::string> words = key_words(later.text);
  const auto shared = std::ranges::count_if(words, [&](const std::string& word) { return said.contains(word); });
  return later.text == earlier.text || shared * 2 > std::ssize(words);
}

std::vector<Fix> fixes_for(const CauseRule& rule, const Judgement& origin, const Context& context) {
  std::vector<const FixRule*> rules;
  static const Signature none;
  const Signature& signature = origin.signature != nullptr ? *origin.signature : none;
  const std::vector<std::string>& usual = signature.usual.causes;
  for (const FixRule& fix : signature.fixes) {
    if (fix.cause.empty() ? !usual.empty() && usual[0] == rule.id : fix.cause == rule.id) rules.push_back(&fix);
  }
  for (const FixRule& fix : rule.fixes) rules.push_back(&fix);

  std::vector<Fix> fixes;
  for (const FixRule* fix : rules) {
    if ((fix->fallback && !fixes.empty()) || !fix->when.allows(context)) continue;
    const auto filled = fill(*fix, context);
    const auto said_it = [&](const Fix& earlier) { return repeats(*filled, earlier); };
    if (filled && std::ranges::none_of(fixes, said_it)) fixes.push_back(*filled);
  }
  return fixes;
}

std::string deciding_step(const CauseRule& rule, const Judgement& origin, const Context& context, bool first) {
  const Template* special = origin.special != nullptr ? &origin.special->decide : nullptr;
  for (const Template* decide :
       {first ? special : nullptr, first ? &origin.signature->usual.decide : nullptr, &rule.decide}) {
    if (decide == nullptr || decide->empty()) continue;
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
  Weighed result{
      {.id = rule.id, .title = rule.title.fill(context).value_or(rule.id), .probes = useful_probes(rule, log_alone)}};
  std::vector<std::string> reasons_against;
  bool confirmed = false;
  bool tied_to_error = false;
  bool ruled_out = false;
  bool weakened = false;
  for (const EvidenceRule& evidence : rule.evidence) {
    if (!evidence.when.is_true(context)) continue;
    // Evidence that holds without any probe comes from the log alone, and cannot confirm a cause.
    const bool confirms = evidence.effect == Effect::confirms && !evidence.when.is_true(log_alone);
    confirmed = confirmed || confirms;
    tied_to_error = tied_to_error || (confirms && evidence.when.reads("event."));
    for (const std::string& name : evidence.when.names()) {
      if (name.starts_with("probe.")) result.cause.observations.push_back(name.substr(name.find('.') + 1));
    }
    ruled_out = ruled_out || evidence.effect == Effect::rules_out;
    weakened = weakened || evidence.effect == Effect::weakens;
    result.weight += evidence.effect == Effect::weakens ? -1 : 1;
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
  const bool settled_by_log = origin.likely && origin.causes[0] == rule.id;
  const bool explains_origin = origin.signature == nullptr || origin.specific() || settled_by_log || tied_to_error;
  if (confirmed && !ruled_out && explains_origin) {
    cause.confidence = Confidence::confirmed;
  } else if (settled_by_log && !weakened && !ruled_out) {
    cause.confidence = Confidence::likely;
  }
  cause.fixes = fixes_for(rule, origin, context);
  return result;
}

}  // namespace

std::vector<Cause> weigh_causes(const Judgement& origin, const Context& context) {
  const Context focused = focus(context, origin);
  std::vector<Weighed> weighed;
  for (const std::string& id : origin.causes) {
    if (const CauseRule* rule = find_rule(context.book->causes, id)) weighed.push_back(weigh(*rule, origin, focused));
  }
  std::stable_sort(weighed.begin(), weighed.end(), [](const Weighed& a, const Weighed& b) {
    return std::tuple(a.cause.confidence, -a.weight) < std::tuple(b.cause.confidence, -b.weight);
  });

  std::vector<Cause> causes;
  for (Weighed& entry : weighed) {
    Cause& cause = entry.cause;
    const bool first = causes.empty();
    if (!first && cause.confidence == Confidence::likely) cause.confidence = Confidence::possible;
    if (cause.confidence == Confidence::possible)
      cause.decide = deciding_step(*find_rule(context.book->causes, cause.id), origin, focused, first);
    if (first && cause.confidence != Confidence::ruled_out) {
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
