#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/event.h"
#include "model/line.h"
#include "model/probe.h"
#include "rulebook/expression.h"
#include "rulebook/rule_files.h"
#include "rulebook/template.h"
#include "search/pattern.h"

// The rules as they are loaded. docs/rules.md says what each key means.

namespace checkfail {

enum class Role { origin, consequence, clue, harmless };

std::string_view name_of(Role role);

struct FixRule {
  std::string cause;  // In a signature: the cause that it fixes; empty means the first.
  Expression when;
  Template text;
  Template command;
  std::string warning;
  bool fallback = false;
  std::vector<std::pair<std::string, Template>> sets;  // Environment variables, in place of a command.
  std::string trial;                                   // The probe that they should make pass.
  Template tried;                                      // What a probe has already shown of this fix.
  bool next = false;                                   // It only finds out more.
  std::vector<std::string> assumes;                    // Ids of preconditions.
  Template install;
  Template upgrade;
  Template reinstall;
  Template replaces;
  Template build;
  std::string options;
  bool search = false;
  bool trusted = false;

  bool changes_packages() const {
    return !install.empty() || !upgrade.empty() || !reinstall.empty() || !options.empty();
  }

  // Its package change in words, for showing the rule without a crash: "install numpy<2". Empty if it has none.
  std::string package_sketch() const;
};

// What some advice takes for granted. The advice is dropped where `when` is false.
struct Precondition {
  std::string id;
  Place place;
  Expression when;
  std::optional<Pattern> words;

  // Whether the fix lists it, or implies it by its words and leaves it out of its own condition.
  bool is_assumed_by(const FixRule& fix) const;
};

struct Example {
  std::string log;
  Place place;
  std::string cause;           // If set, the first cause that it must produce.
  std::optional<bool> likely;  // If set, whether that must be likely.
};

// What a signature means when a condition holds, or by default.
struct Meaning {
  Expression when;
  std::optional<Role> role;
  std::vector<std::string> causes;
  Expression likely;
  std::vector<Template> explain;
  Template decide;
};

// What each rank's own report of an event is used for.
enum class Tally { timeout, group_work, world_work, death, member };

struct Signature {
  std::string id;
  Place place;
  std::string framework;
  std::vector<Pattern> messages;  // Any one.
  std::optional<Pattern> source;
  std::optional<Pattern> frame;
  Expression when;
  bool events_only = false;
  bool generic = false;
  bool stands_alone = false;
  bool restart = false;
  std::optional<Tally> tally;
  std::string owner;  // This and `retry` override those of the first usual cause.
  std::optional<bool> retry;
  std::vector<std::string> refines;
  std::vector<std::string> follows;
  Template summary;
  Meaning usual;
  std::vector<Meaning> cases;
  std::vector<FixRule> fixes;
  std::vector<std::string> cites;
  std::vector<Example> matches;
  std::vector<Example> ignores;
};

enum class Effect { supports, weakens, rules_out, confirms, explains, indicates, remarks };

struct EvidenceRule {
  Effect effect = Effect::supports;
  Expression when;
  Template text;
  std::vector<FixRule> fixes;  // If it explains the origin: they replace the signature's and the cause's.

  bool explains_origin() const { return effect == Effect::explains || effect == Effect::indicates; }
};

struct CauseRule {
  std::string id;
  Place place;
  Template title;
  std::string about;
  std::string owner;
  bool retry = false;
  bool external = false;  // It stops the program from outside, so the stack says nothing about it.
  Template decide;
  std::vector<std::string> probes;
  std::vector<EvidenceRule> evidence;
  std::vector<FixRule> fixes;
};

struct FactRule {
  Place place;
  Pattern pattern{""};
  std::optional<Pattern> after;
  std::optional<Pattern> unless;
  std::vector<std::pair<Template, Template>> sets;  // Name and value.
  bool weak = false;
  std::vector<std::pair<Example, Values>> matches;
  std::vector<Example> ignores;
};

struct LineRule {
  Place place;
  LineKind kind = LineKind::progress;
  std::vector<Pattern> patterns;  // Any one.
  std::optional<Pattern> unless;
  std::vector<Example> matches;
  std::vector<Example> ignores;

  bool fits(std::string_view text) const;
};

struct Derivation {
  std::string name;
  Expression when;
  Expression value;
};

struct Table {
  enum class Match { exact, pattern, version };

  std::string id;
  Place place;
  Match match = Match::exact;
  std::vector<std::pair<std::string, std::string>> rows;
  std::vector<Pattern> patterns;                 // One per row, in a pattern table.
  std::vector<std::vector<long long>> versions;  // One per row, in a version table.

  std::optional<std::string> find(std::string_view key) const;
};

struct FrameworkRule {
  std::string id;
  Place place;
  std::string name;
  std::vector<Pattern> markers;
  std::vector<std::string> over;
  bool layer = false;
  FrameworkFiles files;
};

// Whether a framework's marker is in the text, other than in the name of an environment.
bool has_marker(std::string_view text, const Pattern& marker);

// The kind of frame rule that marks a library's code, and folds nothing.
constexpr std::string_view installed_frames = "installed";

struct FrameRule {
  std::string kind;
  Pattern pattern{""};
};

struct OwnerRule {
  Place place;
  OwnerKind kind = OwnerKind::package;
  std::string name;
  std::vector<Pattern> patterns;  // Any one.
  std::vector<Example> matches;
  std::vector<Example> ignores;
};

struct ProbeRule {
  std::string id;
  Place place;
  std::string about;
  std::vector<std::string> after;
  std::vector<std::pair<Expression, std::string>> skips;  // A condition, and the reason.
  Expression contradicts;
  Expression wanted;     // For which origins it runs, whatever their causes.
  bool watched = false;  // Its observations come from watching a live job, not from checkfail-probe.
  bool makes_context = false;
  std::string anywhere;  // The prefix of those of its observations that hold on any machine.
  std::vector<std::pair<std::string, std::string>> compares;  // An observation that nodes should share, and its label.
  std::vector<std::pair<std::string, Expression>> arguments;
  std::vector<std::pair<std::string, std::string>> observes;  // A name, and what it is.
};

struct Rulebook {
  std::vector<RuleFile> files;
  std::vector<Signature> signatures;
  std::vector<CauseRule> causes;
  std::vector<FactRule> facts;
  std::vector<LineRule> lines;
  NamedConditions conditions;
  std::vector<Derivation> derivations;
  std::vector<Table> tables;
  std::vector<FrameworkRule> frameworks;
  std::vector<FrameRule> frames;
  std::vector<OwnerRule> owners;
  std::vector<ProbeRule> probes;
  std::vector<Precondition> preconditions;
  std::vector<std::string> removed;  // Ids of signatures, conditions and tables that earlier releases had.
  std::vector<Problem> warnings;     // Where a project's rules name one of those.
  std::vector<std::string> notes;    // For every report: which project rules were used, or refused.

  std::vector<std::string> signatures_of(const std::string& cause) const;  // Ids of those that can produce it.
  std::vector<std::string> causes_decided_by(const std::string& probe) const;
  std::vector<std::string> variables_read() const;  // The environment variables that fixes set or derived facts read.
  bool is_line(LineKind kind, std::string_view text) const;
  bool trusts(const Place& place) const { return files[static_cast<std::size_t>(place.file)].trusted; }
};

// Returns the rule with this id, or null.
template <typename Rule>
const Rule* find_rule(const std::vector<Rule>& rules, std::string_view id) {
  for (const Rule& rule : rules) {
    if (rule.id == id) return &rule;
  }
  return nullptr;
}

template <typename Rule>
std::vector<std::string> ids_of(const std::vector<Rule>& rules) {
  std::vector<std::string> ids;
  ids.reserve(rules.size());
  for (const Rule& rule : rules) ids.push_back(rule.id);
  return ids;
}

}  // namespace checkfail
