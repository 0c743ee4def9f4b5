#include "authoring/verify.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "authoring/coverage.h"
#include "collect/collector.h"
#include "diagnose/diagnose.h"
#include "rulebook/owners.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

class Verifier {
 public:
  explicit Verifier(const Rulebook& book) : book_(book), matcher_(make_matcher(book)) {}

  Verification run() {
    for (const Signature& signature : book_.signatures) verify(signature);
    for (const FactRule& rule : book_.facts) verify(rule);
    for (const LineRule& rule : book_.lines) verify(rule);
    for (const OwnerRule& rule : book_.owners) verify(rule);
    verify_causes();
    return std::move(result_);
  }

 private:
  void problem(const Place& place, std::string text) { result_.problems.push_back({place, std::move(text)}); }

  Findings read(const Example& example) {
    ++result_.examples;
    try {
      return collect_bytes("example", example.log, matcher_);
    } catch (const Error& error) {
      problem(example.place, error.what());
      return {};
    }
  }

  static const Judgement* judged_by(const Analysis& analysis, const Signature& signature) {
    if (analysis.origin() != nullptr && analysis.origin()->signature == &signature) return analysis.origin();
    const auto& all = analysis.judged();
    const auto found = std::find_if(all.begin(), all.end(),
                                    [&](const Judgement& judgement) { return judgement.signature == &signature; });
    return found == all.end() ? nullptr : &*found;
  }

  std::string why_missing(const Analysis& analysis, const Signature& signature) const {
    for (const Judgement& judgement : analysis.judged()) {
      for (const SignatureMatch& match : judgement.event->matches) {
        if (&book_.signatures[match.signature] != &signature) continue;
        if (signature.when && !signature.when.is_true(
                                  focus(analysis.context(), {.event = judgement.event, .captures = match.captures}))) {
          return "missing: the patterns of " + signature.id +
                 " match this example, but its condition is not true; fix `when` or the example";
        }
        return fmt::format(
            "wrong: this example of {} is matched by {}; say which one `refines` the other, or narrow one",
            signature.id, judgement.signature != nullptr ? judgement.signature->id : "no signature");
      }
    }
    const std::string seen =
        analysis.origin() == nullptr
            ? "no event was found in it"
            : "its message reads \"" + clip(collapse_space(analysis.origin()->event->message), 200) + "\"";
    return fmt::format("missing: {} does not match this example ({}); fix the pattern or the example", signature.id,
                       seen);
  }

  void verify_match(const Signature& signature, const Example& example, Coverage& coverage) {
    const Findings findings = read(example);
    const Analysis analysis(book_, findings);
    const Judgement* judgement = judged_by(analysis, signature);
    if (judgement == nullptr) return problem(example.place, why_missing(analysis, signature));
    for (const Judgement& each : analysis.judged()) {
      if (each.signature == &signature) coverage.reach(each);
    }
    if (!judgement->rivals.empty()) {
      return problem(
          example.place,
          fmt::format(
              "wrong: {} and {} both match this example and disagree; say which one `refines` the other, or narrow one",
              signature.id, judgement->rivals[0]->id));
    }
    const Diagnosis diagnosis = analysis.conclude();
    const std::string first = diagnosis.causes.empty() ? "no cause" : diagnosis.causes[0].id;
    const bool likely = !diagnosis.causes.empty() && diagnosis.causes[0].confidence == Confidence::likely;
    if ((!example.cause.empty() && example.cause != first) || example.likely.value_or(likely) != likely) {
      problem(example.place,
              fmt::format("wrong: this example produces {}{}, by {}; fix the rule or what the example expects", first,
                          likely ? ", likely" : ", not likely", diagnosis.signature));
    }
  }

  void verify_coverage(const Coverage& coverage, const Place& place, std::string_view rule) {
    if (!book_.files[static_cast<std::size_t>(place.file)].built_in) return;
    for (const std::string& part : coverage.unreached())
      problem(place, fmt::format("untested: no example of {} reaches {}; add one, or remove it", rule, part));
  }

  // A project's own fixes may do as they please.
  void verify_fixes(const std::vector<FixRule>& fixes, const Place& place) {
    if (!book_.files[static_cast<std::size_t>(place.file)].built_in) return;
    for (const FixRule& fix : fixes) {
      const auto fault = fix.next ? std::nullopt : Context(book_).look_up("command-fault", fix.command.source());
      if (fault) problem(place, fmt::format("the command `{}` is no fix: {}", fix.command.source(), *fault));
    }
  }

  void verify(const Signature& signature) {
    verify_fixes(signature.fixes, signature.place);
    if (signature.matches.empty()) problem(signature.place, signature.id + " has no example; add `matches`");
    if (signature.ignores.empty()) problem(signature.place, signature.id + " has no near miss; add `ignores`");
    if (signature.cites.empty() && book_.files[static_cast<std::size_t>(signature.place.file)].built_in) {
      problem(signature.place, signature.id + " does not say where its message comes from; add `cites`");
    }
    Coverage coverage(signature);
    for (const Example& example : signature.matches) verify_match(signature, example, coverage);
    verify_coverage(coverage, signature.place, signature.id);
    for (const Example& example : signature.ignores) {
      const Findings findings = read(example);
      if (judged_by(Analysis(book_, findings), signature) != nullptr)
        problem(example.place, "noisy: " + signature.id + " matches this near miss; narrow the pattern");
    }
  }

  void verify(const FactRule& rule) {
    if (rule.matches.empty()) problem(rule.place, "this fact has no example; add `matches`");
    for (const auto& [example, gives] : rule.matches) {
      const Findings findings = read(example);
      const Facts facts = Analysis(book_, findings).conclude().facts;
      for (const auto& [name, value] : gives) {
        const auto fact = facts.find(name);
        if (fact == facts.end()) {
          problem(example.place, "missing: this example does not set " + name + "; fix the pattern or the example");
        } else if (fact->second.value != value) {
          problem(example.place, fmt::format("wrong: this example sets {} = '{}'; fix the pattern or the example", name,
                                             fact->second.value));
        }
      }
    }
    for (const Example& example : rule.ignores) {
      const Findings findings = read(example);
      const auto sets_it = [&](const auto& entry) {
        const auto fact = findings.facts.lower_bound(entry.first.parts()[0].text);
        if (fact == findings.facts.end()) return false;
        return entry.first.parts().size() == 1 ? fact->first == entry.first.source()
                                               : fact->first.starts_with(entry.first.parts()[0].text);
      };
      if (std::any_of(rule.sets.begin(), rule.sets.end(), sets_it))
        problem(example.place, "noisy: this near miss sets the fact; narrow the pattern");
    }
  }

  void verify(const LineRule& rule) {
    if (rule.matches.empty()) problem(rule.place, "this line rule has no example; add `matches`");
    result_.examples += static_cast<std::int64_t>(rule.matches.size() + rule.ignores.size());
    Coverage coverage(rule.patterns);
    for (const Example& example : rule.matches) {
      coverage.reach(example.log);
      if (!rule.fits(example.log))
        problem(example.place, "missing: the patterns do not match this example; fix one of them");
    }
    verify_coverage(coverage, rule.place, "this line rule");
    for (const Example& example : rule.ignores) {
      if (rule.fits(example.log)) problem(example.place, "noisy: the patterns match this near miss; narrow them");
    }
  }

  void verify(const OwnerRule& rule) {
    result_.examples += static_cast<std::int64_t>(rule.matches.size() + rule.ignores.size());
    Coverage coverage(rule.patterns);
    for (const Example& example : rule.matches) {
      coverage.reach(example.log);
      if (const OwnerKind kind = owner_of(example.log, Context(book_)).kind; kind != rule.kind)
        problem(example.place,
                fmt::format("wrong: the owner of this file is {}; fix the patterns or the example", name_of(kind)));
    }
    verify_coverage(coverage, rule.place, "this owner");
    for (const Example& example : rule.ignores) {
      if (owner_of(example.log, Context(book_)).kind == rule.kind)
        problem(example.place, "noisy: the patterns match this near miss; narrow them");
    }
  }

  void verify_causes() {
    std::set<std::string> reached;
    for (const Signature& signature : book_.signatures) {
      reached.insert(signature.usual.causes.begin(), signature.usual.causes.end());
      for (const Meaning& special : signature.cases) reached.insert(special.causes.begin(), special.causes.end());
    }
    for (const CauseRule& cause : book_.causes) {
      verify_fixes(cause.fixes, cause.place);
      for (const EvidenceRule& evidence : cause.evidence) {
        verify_fixes(evidence.fixes, cause.place);
        if (evidence.explains_origin()) reached.insert(cause.id);
      }
      if (!reached.contains(cause.id))
        problem(cause.place,
                "nothing reaches the cause " + cause.id + "; name it in a signature's `causes`, or remove it");
      if (!cause.title.fill(Context(book_)))
        problem(cause.place, "the title of " + cause.id +
                                 " has a placeholder that can be unknown; write {first(name, 'fallback text')}");
    }
  }

  const Rulebook& book_;
  Matcher matcher_;
  Verification result_;
};

}  // namespace

Verification verify_rules(const Rulebook& book) {
  return Verifier(book).run();
}

}  // namespace checkfail
