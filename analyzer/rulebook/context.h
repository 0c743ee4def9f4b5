#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/findings.h"
#include "packages/metadata/inventory.h"
#include "packages/package_rules.h"
#include "rulebook/rules.h"

namespace checkfail {

// Returns the names that checkfail itself defines for expressions.
const std::vector<std::string>& built_in_names();

// The computed table that gives "program", "installed" or another kind of owner for a file.
constexpr std::string_view file_owner_table = "file-owner";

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
  std::optional<CodeOwner> owner;
};

// The scope in which rules are judged. Everything it points to is optional and not owned; copy it to vary one part.
struct Context : Scope {
  explicit Context(const Rulebook& rulebook) : book(&rulebook) {}

  std::optional<std::string> get(std::string_view name) const override;
  std::optional<std::string> look_up(std::string_view table, std::string_view key) const override;
  bool seen(std::string_view signature_glob) const override;

  // An environment variable of the job: empty if it is known to be unset, and nullopt if it is unknown.
  std::optional<std::string> variable(std::string_view name) const;

  // The event, or the exception that stands for it if it has no traceback of its own.
  const Event* traceback() const {
    return event != nullptr && event == origin_without_frames ? origin_traceback : event;
  }

  CodeOwner event_owner() const;       // Of the code that answers for the event.
  const Inventory& inventory() const;  // An empty one if `packages` is null.
  LookUp tables() const;               // It points to this context.

  const Rulebook* book;
  const Inventory* packages = nullptr;
  const Values* variables = nullptr;                     // Of the environment that crashed.
  const std::vector<const Values*>* siblings = nullptr;  // The captures of every event with the origin's signature.
  const Event* origin_without_frames = nullptr;
  const Event* origin_traceback = nullptr;
  bool searching = false;  // Package fixes will be tried.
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
