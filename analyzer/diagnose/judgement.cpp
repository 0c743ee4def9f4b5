#include "diagnose/judgement.h"

#include <algorithm>
#include <tuple>

#include "text/strings.h"

namespace checkfail {
namespace {

struct Candidate {
  Judgement judgement;
  const SignatureMatch* match;
};

void add_new(std::vector<std::string>& list, const std::vector<std::string>& more) {
  for (const std::string& item : more) {
    if (std::find(list.begin(), list.end(), item) == list.end()) list.push_back(item);
  }
}

Judgement apply(const Signature& signature, const Event& event, const Values& captures, const Context& context) {
  Judgement result{.event = &event, .signature = &signature, .captures = captures};
  const auto holds = [&](const Meaning& meaning) { return meaning.when.is_true(context); };
  const auto special = std::find_if(signature.cases.begin(), signature.cases.end(), holds);
  result.role = signature.usual.role.value_or(Role::origin);
  const Expression* likely = &signature.usual.likely;
  if (special != signature.cases.end()) {
    result.special = &*special;
    result.role = special->role.value_or(result.role);
    result.causes = special->causes;
    if (!special->causes.empty() || special->likely) likely = &special->likely;
  }
  result.likely = likely->is_true(context);
  // A case with a likely cause replaces the signature's usual causes.
  if (result.causes.empty() || !result.likely) add_new(result.causes, signature.usual.causes);
  return result;
}

bool refines(const Signature& a, const Signature& b) {
  return &a != &b && std::any_of(a.refines.begin(), a.refines.end(),
                                 [&](const std::string& glob) { return fits_glob(glob, b.id); });
}

// Lower is better. A wrapper's message ("watchdog terminated with exception") ranks below the error that it quotes.
int precedence(const Judgement& judgement) {
  const Signature& signature = *judgement.signature;
  if (!signature.generic) return judgement.role == Role::consequence ? 1 : 0;
  if (judgement.role == Role::origin) return signature.messages.empty() ? 5 : 3;
  // One that names no cause also yields to a catch-all that reads the quoted words, but not to a guess from frames.
  return judgement.role == Role::consequence && judgement.causes.empty() && !signature.messages.empty() ? 4 : 2;
}

}  // namespace

Context focus(Context context, const Judgement& judgement) {
  context.event = judgement.event;
  context.captures = &judgement.captures;
  context.signature = judgement.signature_id();
  return context;
}

Judgement judge(const Event& event, Context context) {
  std::vector<Candidate> fitting;
  const std::size_t first_line_size = collapse_space(first_line(event)).size();
  EventTexts texts{&event};
  context.event = &event;
  context.texts = &texts;
  for (const SignatureMatch& match : event.matches) {
    const Signature& signature = context.book->signatures[match.signature];
    context.captures = &match.captures;
    if (!signature.when.allows(context)) continue;
    Judgement judgement = apply(signature, event, match.captures, context);
    if (judgement.role == Role::origin && judgement.causes.empty())
      continue;  // Only its cases name causes, and none holds.
    // A warning that was printed right after an error does not make the error harmless.
    const bool mild = judgement.role == Role::harmless || judgement.role == Role::clue;
    if (!mild || match.offset <= first_line_size) fitting.push_back({std::move(judgement), &match});
  }

  std::vector<const Candidate*> best;
  for (const Candidate& candidate : fitting) {
    const auto overrules = [&](const Candidate& other) {
      return refines(*other.judgement.signature, *candidate.judgement.signature);
    };
    if (std::none_of(fitting.begin(), fitting.end(), overrules)) best.push_back(&candidate);
  }
  if (best.empty())
    return {.event = &event, .role = event.kind == EventKind::notice ? Role::consequence : Role::origin};

  const auto rank = [](const Candidate* c) {
    return std::tuple(precedence(c->judgement), c->match->length == 0, c->match->offset, ~c->match->length,
                      std::string_view(c->judgement.signature->id));
  };
  std::sort(best.begin(), best.end(), [&](const Candidate* a, const Candidate* b) { return rank(a) < rank(b); });
  Judgement winner = best.front()->judgement;
  const SignatureMatch& place = *best.front()->match;
  winner.matched = collapse_space(event.message).substr(place.offset, place.length);
  for (const Candidate* other : best) {
    const Judgement& rival = other->judgement;
    const bool same_cause = rival.causes.empty() || winner.causes.empty() || rival.causes[0] == winner.causes[0];
    const bool weaker = precedence(rival) != precedence(winner) || (other->match->length == 0 && place.length > 0);
    if (weaker || (same_cause && (rival.role == winner.role || !rival.causes.empty()))) continue;
    winner.rivals.push_back(rival.signature);
    add_new(winner.causes, rival.causes);
    winner.likely = false;
  }
  return winner;
}

std::vector<std::string> explanation(const Judgement& judgement, const Context& context) {
  std::vector<std::string> sentences;
  if (judgement.signature == nullptr) return sentences;
  const Context focused = focus(context, judgement);
  for (const Meaning* meaning : {judgement.special, &judgement.signature->usual}) {
    if (meaning == nullptr) continue;
    for (const Template& sentence : meaning->explain) {
      if (auto text = sentence.fill(focused)) sentences.push_back(std::move(*text));
    }
  }
  return sentences;
}

std::string opening_sentence(const Judgement& judgement, const Context& context) {
  if (judgement.signature == nullptr) return "";
  for (const Meaning* meaning : {judgement.special, &judgement.signature->usual}) {
    if (meaning == nullptr || meaning->explain.empty()) continue;
    // Where a case settles a cause of its own, the signature's sentence gives only the symptom.
    const bool case_settles = judgement.likely && judgement.special != nullptr && !judgement.special->causes.empty();
    if (case_settles && meaning != judgement.special) continue;
    std::string text = collapse_space(meaning->explain[0].fill(focus(context, judgement)).value_or(""));
    for (const std::string_view word : words_and_code(text)) {
      const bool ends = word.ends_with('.') && !word.ends_with("..") && word != "e.g." && word != "vs.";
      if (ends) return text.substr(0, static_cast<std::size_t>(word.data() - text.data()) + word.size());
    }
    if (!text.empty()) return text;
  }
  return "";
}

}  // namespace checkfail
