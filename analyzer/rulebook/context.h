#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/findings.h"
#include "rulebook/rules.h"

namespace checkfail {

// Returns the names that checkfail itself defines for expressions.
const std::vector<std::string>& built_in_names();

// The last lookup in each pattern table, cached because a signature's cases repeat it.
struct TableAnswer {
  std::string key;
  std::optional<std::string> value;
};
using LastAnswers = std::map<const Table*, TableAnswer>;

// Caches the fields of one event that are costly to build.
struct EventTexts {
  const Event* event = nullptr;
  std::optional<std::string> message;
  std::optional<std::string> frames;
};

// The scope in which rules are judged. Everything it points to is optional and not owned; copy it to vary one part.
struct Context : Scope {
  explicit Context(const Rulebook& rulebook) : book(&rulebook) {}

  std::optional<std::string> get(std::string_view name) const override;
  std::optional<std::string> look_up(std::string_view table, std::string_view key) const override;
  bool seen(std::string_view signature_glob) const override;

  const Rulebook* book;
  const Facts* facts = nullptr;
  const Values* captures = nullptr;
  const Event* event = nullptr;
  const Values* observations = nullptr;  // Only from probes that are used as evidence.
  const std::set<std::string>* signatures_seen = nullptr;
  std::set<std::string, std::less<>>* globs_asked = nullptr;  // If set, records the arguments of seen().
  LastAnswers* last_answers = nullptr;
  EventTexts* texts = nullptr;
  std::string framework;
  std::string signature;    // The one that recognised the event.
  std::string interpreter;  // Of the environment that crashed, where that is known.
};

}  // namespace checkfail
