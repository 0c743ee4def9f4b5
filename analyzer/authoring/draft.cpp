#include "authoring/draft.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "authoring/shape.h"
#include "authoring/signature.h"
#include "collect/collector.h"
#include "engine/engine.h"
#include "report/redaction.h"
#include "rulebook/loader.h"
#include "text/strings.h"
#include "text/utf8.h"
#include "triage/input/excerpt.h"

namespace checkfail::draft {
namespace {

using triage::ErrorSample;
using triage::Report;

constexpr std::size_t max_examples = 3;
constexpr std::size_t max_named = 5;

// Reports that one signature should cover.
struct Family {
  Shape shape;
  std::string function;  // For a crash without a message, the function where it happened.
  std::vector<const Report*> reports;
};

bool is_wordless(const Event& origin) {
  return origin.kind == EventKind::notice || origin.kind == EventKind::stack;
}

std::string function_of(const std::optional<Frame>& frame) {
  return frame ? printable(redact(frame->function.substr(0, frame->function.find('(')))) : "";
}

std::string message_of(const Event& origin) {
  return printable(collapse_space(first_line({.message = redact(origin.message)})));
}

// "a.log, b.log and 3 more".
std::string some_of(std::vector<std::string> names) {
  const std::size_t rest = names.size() - std::min(names.size(), max_named);
  names.resize(names.size() - rest);
  return join(names, ", ") + (rest > 0 ? fmt::format(" and {} more", rest) : "");
}

std::string names_of(const std::vector<const Report*>& reports) {
  std::vector<std::string> names;
  names.reserve(reports.size());
  for (const Report* report : reports) names.push_back(report->heading.name);
  return some_of(std::move(names));
}

std::vector<Family> families_of(const triage::ReportSet& report_set, std::vector<std::string>& notes) {
  std::vector<Family> families;
  std::map<std::string, std::vector<const Report*>> left_out;
  const bool any_unrecognized = std::any_of(report_set.reports.begin(), report_set.reports.end(),
                                            [](const Report& report) { return report.cause == triage::unrecognized; });
  for (const Report& report : report_set.reports) {
    if (!report.sample || (any_unrecognized && report.cause != triage::unrecognized)) {
      const bool failed = report.cause != triage::no_failure;
      left_out[failed ? "a rule already recognizes the error" : "no failure found"].push_back(&report);
      continue;
    }
    const Event& origin = report.sample->origin;
    const bool wordless = is_wordless(origin);
    const Shape shape = wordless ? Shape("", "") : Shape(message_of(origin), collapse_space(origin.message));
    const std::string function = wordless ? function_of(report.sample->key_frame) : "";
    if (shape.words().empty() && function.empty()) {
      left_out["the error has no message or frames to identify it by"].push_back(&report);
      continue;
    }
    auto family = std::find_if(families.begin(), families.end(),
                               [&](Family& other) { return other.function == function && other.shape.absorb(shape); });
    if (family == families.end()) family = families.insert(family, {shape, function});
    family->reports.push_back(&report);
  }
  for (const auto& [why, reports] : left_out) notes.push_back(names_of(reports) + ": " + why);
  std::stable_sort(families.begin(), families.end(),
                   [](const Family& a, const Family& b) { return a.reports.size() > b.reports.size(); });
  return families;
}

Diagnosis diagnose_text(const std::string& text, const Matcher& matcher) {
  Findings findings = collect_texts({{"example", text}}, matcher);
  return diagnose(matcher.book(), findings).diagnosis;
}

// Returns the fewest lines that still produce this origin; empty if none do.
std::string example_of(const ErrorSample& sample, const Matcher& matcher) {
  const Event& origin = sample.origin;
  const auto lines = [&](std::int64_t first, std::int64_t last) {
    std::string text = triage::narrow(sample.lines, std::max(first, sample.lines.first), last).text;
    std::replace(text.begin(), text.end(), '\r', '\n');
    return text;
  };
  for (const std::string& text : {first_line(origin), lines(origin.line, origin.line),
                                  lines(origin.line, origin.last_line), lines(origin.first_line, origin.last_line),
                                  lines(origin.first_line, origin.last_line + 12), lines(0, origin.last_line + 100)}) {
    std::string example = printable(redact(text));
    const Diagnosis again = diagnose_text(example, matcher);
    if (!again.origin || again.origin->kind != origin.kind || message_of(*again.origin) != message_of(origin)) continue;
    if (!is_wordless(origin) || function_of(again.key_frame) == function_of(sample.key_frame)) return example;
  }
  return "";
}

std::string id_for(const std::vector<std::string>& words, const Rulebook& book, std::set<std::string>& taken) {
  static const Pattern other(R"([^a-z0-9]+)");
  static const Pattern filler(R"(^(?:\w*error|\w*exception|check|failed|the|an?|of|in|is|to|for|at|on|has)$)");
  constexpr std::size_t max_words = 4;
  std::vector<std::string> parts;
  const std::string plain = collapse_space(other.replace_all(lowered(join(words, " ")), " "));
  for (const std::string_view word : split(plain, ' ')) {
    if (!word.empty() && !filler.matches(word) && parts.size() < max_words) parts.emplace_back(word.substr(0, 20));
  }
  const std::string stem = "draft." + (parts.empty() ? "error" : join(parts, "-"));
  std::string id = stem;
  for (int n = 2; find_rule(book.signatures, id) != nullptr || !taken.insert(id).second; ++n)
    id = fmt::format("{}-{}", stem, n);
  return id;
}

// The example with one of the pattern's words changed, the last that makes a difference.
std::string near_miss(const std::string& example, std::vector<std::string> words, const Pattern& pattern) {
  std::reverse(words.begin(), words.end());
  for (const std::string& word : words) {
    const Pattern whole_word(is_word(word.front()) ? R"(\b)" + escaped(word) + R"(\b)" : escaped(word));
    std::string miss = whole_word.replace_all(example, "other");
    if (miss != example && !pattern.matches(collapse_space(miss))) return miss;
  }
  return "RuntimeError: some other error";
}

DraftSignature signature_for(const Family& family, const Matcher& matcher, std::set<std::string>& ids) {
  const bool by_frame = !family.function.empty();
  const std::vector<std::string> words = by_frame ? std::vector{family.function} : family.shape.words();
  DraftSignature signature{.id = id_for(words, matcher.book(), ids)};
  (by_frame ? signature.frame : signature.message) =
      by_frame ? "^" + escaped(family.function) + "[( ]" : family.shape.pattern();
  std::vector<std::string> fingerprints;
  std::set<std::string> seen;
  for (const Report* report : family.reports) {
    if (seen.insert(report->fingerprint).second) fingerprints.push_back(report->fingerprint);
    signature.events_only = signature.events_only && report->sample->origin.kind != EventKind::line;
    if (signature.matches.size() == max_examples || !seen.insert(report->message).second) continue;
    if (std::string example = example_of(*report->sample, matcher); !example.empty())
      signature.matches.push_back(std::move(example));
  }
  signature.comments = {
      counted(static_cast<std::int64_t>(family.reports.size()), "report") + ": " + names_of(family.reports),
      "Fingerprint " + some_of(fingerprints)};
  if (const Report& first = *family.reports[0]; first.cause != triage::unrecognized)
    signature.comments.push_back(
        fmt::format("The catch-all {} currently reports {}.", first.sample->signature, first.cause));
  if (!signature.matches.empty())
    signature.ignores = {
        near_miss(signature.matches[0], words, Pattern(by_frame ? escaped(words[0]) : signature.message))};
  return signature;
}

// Whether the signature matches the family's errors and its own examples, but not its near miss or other signatures'
// examples.
bool holds(const DraftSignature& signature, const Family& family, const Matcher& with_drafts) {
  const Rulebook& book = with_drafts.book();
  const auto fits = [&](const Report* report) {
    const auto matches = with_drafts.match_event(report->sample->origin);
    return std::any_of(matches.begin(), matches.end(), [&](const SignatureMatch& match) {
      return book.signatures[match.signature].id == signature.id;
    });
  };
  const auto takes = [&](const std::string& log) { return diagnose_text(log, with_drafts).signature == signature.id; };
  const Pattern pattern(signature.frame.empty() ? signature.message : escaped(family.function));
  for (const Signature& other : book.signatures) {
    for (const Example& example : other.matches) {
      if (other.id != signature.id && pattern.matches(collapse_space(example.log)) && takes(example.log)) return false;
    }
  }
  return !signature.matches.empty() && std::all_of(family.reports.begin(), family.reports.end(), fits) &&
         std::all_of(signature.matches.begin(), signature.matches.end(), takes) && !takes(signature.ignores[0]);
}

}  // namespace

Draft draft_signatures(const triage::ReportSet& report_set, const Rulebook& book) {
  Draft draft;
  for (const triage::Unreadable& item : report_set.unreadable) draft.notes.push_back(item.problem);
  const std::vector<Family> families = families_of(report_set, draft.notes);
  if (families.empty() || book.causes.empty()) return draft;

  const Matcher matcher = make_matcher(book);
  std::set<std::string> ids;
  std::vector<DraftSignature> signatures;
  std::vector<RuleFile> files = book.files;
  files.push_back({"the draft", file_opening(), true});
  for (const Family& family : families) {
    signatures.push_back(signature_for(family, matcher, ids));
    files.back().text += to_toml(signatures.back(), book.causes[0].id);
  }
  std::vector<Problem> problems;
  const Rulebook with_drafts = load_rules(std::move(files), problems);
  if (!problems.empty()) throw Error(describe(problems[0], with_drafts.files));
  const Matcher trial = make_matcher(with_drafts);
  for (std::size_t i = 0; i < families.size(); ++i) {
    if (holds(signatures[i], families[i], trial)) {
      draft.toml += to_toml(signatures[i], no_cause_yet);
    } else {
      draft.notes.push_back(
          names_of(families[i].reports) +
          ": no drafted pattern distinguishes this error from others; draft it alone, or write its signature by hand");
    }
  }
  if (!draft.toml.empty()) draft.toml.insert(0, file_opening());
  return draft;
}

}  // namespace checkfail::draft
