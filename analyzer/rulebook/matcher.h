#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "model/event.h"
#include "rulebook/rules.h"
#include "search/literal_set.h"

namespace checkfail {

// Finds the rules whose patterns match a text. It tries only those whose literals occur in the text, so most patterns
// are never compiled. One thread may use a matcher at a time.
class Matcher {
 public:
  // A pattern that is tried on every line.
  struct Target {
    enum class Type { trigger, signature, fact, marker };

    Type type;
    std::size_t rule = 0;  // Index into the rulebook's list of that type.
    const Pattern* pattern = nullptr;
  };

  // `triggers` are the parsers' own literals, which are scanned for in the same pass.
  Matcher(const Rulebook& book, const std::vector<std::string>& triggers);

  const Rulebook& book() const { return book_; }
  const std::vector<Target>& targets() const { return targets_; }

  // Returns the literals that make a line worth examining, for scanning whole blocks.
  LiteralSet& waking_literals() const;
  const std::vector<std::size_t>& woken_by(std::size_t literal) const { return targets_of_literal_[waking_[literal]]; }

  // Whether the target is tried only on events, and so needs no trigger.
  bool events_only(const Target& target) const;
  bool can_begin_event(const Target& target) const {
    return target.type == Target::Type::trigger || (target.type == Target::Type::signature && !events_only(target));
  }

  // The targets whose literals are in the text: signatures, then facts, then markers, in the order of the rulebook.
  std::vector<std::size_t> candidates(std::string_view text) const;

  // Returns the earliest offset at which a signature matches a line that is not an event, or nullopt if none does.
  std::optional<std::size_t> match_line(std::string_view line) const;

  // Which signatures are tried.
  enum class Among {
    all,
    worded,   // Those with a message. The others match most events, and depend on their conditions.
    plainly,  // All, the slow and obvious way.
  };

  // Returns the signatures whose patterns match the event, in the order of the rulebook.
  std::vector<SignatureMatch> match_event(const Event& event, Among among = Among::all) const;

  // Keeps the catch-alls that match an uncaught exception to its first line, unless that quotes other output.
  void keep_catch_alls_to_first_line(Event& event) const;

  // Adds the rest of Among::all to an event that was matched with Among::worded.
  void complete(Event& event) const;

 private:
  std::vector<SignatureMatch> match_as_exception(const Event& event) const;

  const Rulebook& book_;
  std::vector<Target> targets_;
  std::vector<std::vector<std::size_t>> targets_of_literal_;
  std::vector<std::size_t> unfiltered_;  // Targets: the message patterns that have no required literal.
  std::vector<std::size_t> wordless_;
  std::unique_ptr<LiteralSet> literals_;
  std::vector<std::size_t> waking_;  // Indices into literals_. Small inputs never need their set.
  mutable std::unique_ptr<LiteralSet> waking_set_;
};

}  // namespace checkfail
