#include "rulebook/matcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_map>

#include "rulebook/context.h"
#include "search/required_literals.h"
#include "text/strings.h"

namespace checkfail {
namespace {

void sort_and_dedupe(std::vector<std::size_t>& indices) {
  std::sort(indices.begin(), indices.end());
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
}

// What an event's signatures are tried on.
struct Subject {
  const Event& event;
  std::string message;
  std::vector<std::string> frames;                          // Filled on first use.
  std::optional<std::vector<const Pattern*>> worth_trying;  // If set, no other message pattern can match.
};

bool match_frames(const Pattern& pattern, Subject& subject, Values& captures) {
  if (subject.frames.empty()) {
    for (const Frame& frame : subject.event.frames)
      subject.frames.push_back(fmt::format("{} {}{}", frame.function, frame.file, frame.library));
  }
  for (const std::string& text : subject.frames) {
    if (const Match match = pattern.find(text)) {
      captures.merge(match.captures());
      return true;
    }
  }
  return false;
}

bool match_signature(const Signature& signature, Subject& subject, SignatureMatch& result) {
  const Event& event = subject.event;
  if (signature.events_only && event.kind == EventKind::line && !signature.source) return false;
  bool matched = signature.messages.empty();
  for (const Pattern& pattern : signature.messages) {
    if (subject.worth_trying && std::ranges::find(*subject.worth_trying, &pattern) == subject.worth_trying->end())
      continue;
    const Match match = pattern.find(subject.message);
    if (!match) continue;
    if (!matched) {
      result.offset = match.begin();
      result.length = match[0].size();
    }
    matched = true;
    result.captures.merge(match.captures());
  }
  if (matched && signature.source) {
    const Match match = signature.source->find(event.source);
    if (!match) return false;
    result.captures.merge(match.captures());
  }
  return matched && (!signature.frame || match_frames(*signature.frame, subject, result.captures));
}

std::vector<SignatureMatch> match_each(const Rulebook& book, const std::vector<std::size_t>& signatures,
                                       Subject& subject) {
  std::vector<SignatureMatch> matches;
  for (const std::size_t index : signatures) {
    SignatureMatch match{index};
    if (!match_signature(book.signatures[index], subject, match)) continue;
    matches.reserve(signatures.size());
    matches.push_back(std::move(match));
  }
  return matches;
}

}  // namespace

Matcher::Matcher(const Rulebook& book, const std::vector<std::string>& triggers) : book_(book) {
  std::vector<Literal> literals;
  std::array<std::unordered_map<std::string, std::size_t>, 2> known;  // By any_case.
  const auto add = [&](const Target& target, const std::vector<Literal>& required) {
    for (const Literal& literal : required) {
      const auto [entry, fresh] = known[literal.any_case ? 1 : 0].try_emplace(literal.text, literals.size());
      if (fresh) {
        literals.push_back(literal);
        targets_of_literal_.emplace_back();
      }
      targets_of_literal_[entry->second].push_back(targets_.size());
    }
    targets_.push_back(target);
    return !required.empty();
  };
  const auto add_pattern = [&](Target::Type type, std::size_t rule, const Pattern& pattern) {
    return add({type, rule, &pattern}, required_literals(pattern.source()));
  };

  for (const std::string& trigger : triggers) add({Target::Type::trigger}, {{trigger}});
  for (std::size_t i = 0; i < book.signatures.size(); ++i) {
    if (book.signatures[i].messages.empty()) wordless_.push_back(i);
    for (const Pattern& message : book.signatures[i].messages) {
      if (!add_pattern(Target::Type::signature, i, message)) unfiltered_.push_back(targets_.size() - 1);
    }
  }
  for (std::size_t i = 0; i < book.facts.size(); ++i) {
    add_pattern(Target::Type::fact, i, book.facts[i].after ? *book.facts[i].after : book.facts[i].pattern);
  }
  for (std::size_t i = 0; i < book.frameworks.size(); ++i) {
    for (const Pattern& marker : book.frameworks[i].markers) add_pattern(Target::Type::marker, i, marker);
  }
  for (std::size_t literal = 0; literal < literals.size(); ++literal) {
    const auto wakes = [&](std::size_t target) { return !events_only(targets_[target]); };
    if (std::ranges::any_of(targets_of_literal_[literal], wakes)) waking_.push_back(literal);
  }
  literals_ = std::make_unique<LiteralSet>(std::move(literals));
}

bool Matcher::events_only(const Target& target) const {
  return target.type == Target::Type::signature && book_.signatures[target.rule].events_only;
}

LiteralSet& Matcher::waking_literals() const {
  if (!waking_set_) {
    std::vector<Literal> literals;
    literals.reserve(waking_.size());
    for (const std::size_t literal : waking_) literals.push_back((*literals_)[literal]);
    waking_set_ = std::make_unique<LiteralSet>(std::move(literals));
  }
  return *waking_set_;
}

std::vector<std::size_t> Matcher::candidates(std::string_view text) const {
  std::vector<std::size_t> result;
  literals_->scan(text, [&](std::size_t literal, std::size_t) {
    result.reserve(32);
    result.insert(result.end(), targets_of_literal_[literal].begin(), targets_of_literal_[literal].end());
  });
  sort_and_dedupe(result);
  return result;
}

std::optional<std::size_t> Matcher::match_line(std::string_view line) const {
  const std::string text = collapse_space(line);
  std::optional<std::size_t> earliest;
  for (const std::size_t index : candidates(text)) {
    const Target& target = targets_[index];
    if (target.type != Target::Type::signature || events_only(target)) continue;
    if (const Match match = target.pattern->find(text))
      earliest = std::min(earliest.value_or(match.begin()), match.begin());
  }
  return earliest;
}

std::vector<SignatureMatch> Matcher::match_event(const Event& event, Among among) const {
  if (among == Among::all) {
    Event matched = event;
    matched.matches = match_event(event, Among::worded);
    complete(matched);
    return std::move(matched.matches);
  }
  Subject subject{event, collapse_space(event.message)};
  std::vector<std::size_t> found = candidates(subject.message);
  found.insert(found.end(), unfiltered_.begin(), unfiltered_.end());
  std::vector<std::size_t> signatures;
  std::vector<const Pattern*> patterns;
  signatures.reserve(found.size());
  patterns.reserve(found.size());
  for (const std::size_t target : found) {
    if (targets_[target].type != Target::Type::signature) continue;
    signatures.push_back(targets_[target].rule);
    patterns.push_back(targets_[target].pattern);
  }
  if (among != Among::plainly) subject.worth_trying = std::move(patterns);
  sort_and_dedupe(signatures);
  if (among == Among::plainly) {
    signatures.resize(book_.signatures.size());
    std::iota(signatures.begin(), signatures.end(), 0);
  }
  return match_each(book_, signatures, subject);
}

// Programs catch an exception and print its message after words of their own, without its type, or inside quotes with
// its own quotes escaped. So an error that no signature knows is tried again as the exception that it may have been.
std::vector<SignatureMatch> Matcher::match_as_exception(const Event& event) const {
  constexpr int max_leads = 4;
  constexpr std::size_t min_own_bytes = 16;  // Less may be a match of little but the type.
  static const Pattern escaped_quote(R"(\\+(['"]))");
  static const Pattern closing_quote(R"([^\\]")");
  static const Pattern lead(R"((?:: |!!! )['"]?)");
  const std::string message = collapse_space(event.message);
  std::size_t start = 0;
  for (int leads = 0; leads <= max_leads; ++leads) {
    std::string rest = message.substr(start, 1000);
    if (start > 0 && message[start - 1] == '"') {  // A JSON string, which ends at its closing quote.
      if (const Match end = closing_quote.find(rest)) rest.resize(end.end() - 1);
    }
    rest = escaped_quote.replace_all(rest, R"(\1)");
    const std::string types = Context(book_).look_up("exception-of-message", rest).value_or("");
    for (const std::string_view name : split(types, ' ')) {
      const std::string type = fmt::format("{}: ", name);
      std::vector<SignatureMatch> matches = match_event({.kind = event.kind, .message = type + rest}, Among::worded);
      std::erase_if(matches, [&](const SignatureMatch& match) {
        const bool known = std::ranges::count(event.matches, match.signature, &SignatureMatch::signature) > 0;
        return known || match.offset + match.length < type.size() + min_own_bytes;
      });
      for (SignatureMatch& match : matches) {
        const std::size_t end = match.offset + match.length - type.size();
        match.offset = std::max(match.offset, type.size()) - type.size();
        match.length = end - match.offset;
        match.offset += start;
      }
      if (!matches.empty()) return matches;
    }
    const Match next = lead.find(message, start);
    if (!next) break;
    start = next.end();
  }
  return {};
}

// The lines after an uncaught exception's first may be the program's buffered output. A specific signature's words are
// unlikely to be among that, but a catch-all's are not. Nor may it hide the end of the message from a pattern.
void Matcher::keep_catch_alls_to_first_line(Event& event) const {
  if (event.script.empty() || event.line == event.last_line) return;
  const std::string opening = collapse_space(first_line(event));
  if (book_.is_line(LineKind::quotes_output, opening)) return;
  std::erase_if(event.matches, [&](const SignatureMatch& match) {
    return book_.signatures[match.signature].generic && match.offset + match.length > opening.size();
  });
  for (SignatureMatch& match : match_event({.kind = event.kind, .message = opening}, Among::worded)) {
    if (std::ranges::count(event.matches, match.signature, &SignatureMatch::signature) == 0)
      event.matches.push_back(std::move(match));
  }
}

void Matcher::complete(Event& event) const {
  const auto is_specific = [&](const SignatureMatch& match) {
    const Signature& signature = book_.signatures[match.signature];
    return !signature.generic && signature.usual.role.value_or(Role::origin) != Role::consequence;
  };
  const bool untyped =
      event.exception_type.empty() && (event.kind == EventKind::error || event.kind == EventKind::fatal);
  if (untyped && std::ranges::none_of(event.matches, is_specific))
    std::ranges::move(match_as_exception(event), std::back_inserter(event.matches));
  Subject subject{event};
  std::vector<SignatureMatch> matches = match_each(book_, wordless_, subject);
  for (SignatureMatch& match : event.matches) matches.push_back(std::move(match));
  std::ranges::sort(matches, {}, &SignatureMatch::signature);
  event.matches = std::move(matches);
}

}  // namespace checkfail
