#include "rulebook/references.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "packages/computed_tables.h"
#include "packages/suspects.h"
#include "rulebook/context.h"
#include "text/strings.h"

namespace checkfail {
namespace {

using Names = std::set<std::string, std::less<>>;

void add_groups(const Pattern& pattern, Names& names) {
  const std::string& source = pattern.source();
  for (std::size_t at = source.find("(?P<"); at != std::string::npos; at = source.find("(?P<", at + 1)) {
    names.insert(source.substr(at + 4, source.find('>', at) - at - 4));
  }
}

Names captures_of(const Signature& signature) {
  Names names;
  for (const Pattern& message : signature.messages) add_groups(message, names);
  if (signature.source) add_groups(*signature.source, names);
  if (signature.frame) add_groups(*signature.frame, names);
  return names;
}

class NameChecker {
 public:
  explicit NameChecker(const Rulebook& book) : book_(book), shared_(built_in_names().begin(), built_in_names().end()) {
    shared_.insert(suspect_fields().begin(), suspect_fields().end());
    shared_.insert("installer.conda");
    open_prefixes_ = {"every.", "env.", "convolution.", "attention."};
    for (const FactRule& rule : book.facts) {
      add_groups(rule.pattern, any_capture_);
      if (rule.after) add_groups(*rule.after, any_capture_);
      for (const auto& [name, value] : rule.sets) {
        if (name.parts().size() > 1) {
          open_prefixes_.insert(name.parts()[0].text);
        } else {
          shared_.insert(name.source());
        }
      }
    }
    for (const Derivation& rule : book.derivations) shared_.insert(rule.name);
    for (const ProbeRule& rule : book.probes) {
      shared_.insert("probe." + rule.id + ".status");
      for (const auto& observation : rule.observes) shared_.insert("probe." + observation.first);
    }
    for (const Signature& signature : book.signatures) any_capture_.merge(captures_of(signature));
  }

  std::string problem_with(const Use& use) const {
    const auto opens = [&](const std::string& prefix) { return use.id.starts_with(prefix); };
    if (shared_.contains(use.id) || std::any_of(open_prefixes_.begin(), open_prefixes_.end(), opens)) return "";
    const Names own =
        use.signature < 0 ? Names() : captures_of(book_.signatures[static_cast<std::size_t>(use.signature)]);
    const Names& captures = use.signature < 0 ? any_capture_ : own;
    if (captures.contains(use.id)) return "";
    std::vector<std::string> candidates(captures.begin(), captures.end());
    candidates.insert(candidates.end(), shared_.begin(), shared_.end());
    const std::string hint = suggestion(use.id, candidates);
    return fmt::format("unknown name '{}'{}", use.id,
                       hint.empty() ? "; use a fact, an observation or a (?P<name>...) group" : hint);
  }

 private:
  const Rulebook& book_;
  Names shared_;
  Names any_capture_;
  Names open_prefixes_;
};

template <typename Rule>
void claim_ids(const std::vector<Rule>& rules, const Rulebook& book, std::map<std::string, Place>& taken,
               std::vector<Problem>& problems) {
  for (const Rule& rule : rules) {
    const auto [earlier, fresh] = taken.emplace(rule.id, rule.place);
    if (fresh) continue;
    const std::string where =
        fmt::format("{}:{}", book.files[static_cast<std::size_t>(earlier->second.file)].name, earlier->second.line);
    problems.push_back({rule.place, fmt::format("duplicate id '{}', also at {}; rename one of them", rule.id, where)});
  }
}

}  // namespace

std::vector<Problem> check_references(const Rulebook& book, const std::vector<Use>& uses,
                                      std::vector<Problem>& problems) {
  // `checkfail explain` takes a cause, a signature or a probe, so those share one set of ids.
  std::array<std::map<std::string, Place>, 3> taken;
  claim_ids(book.causes, book, taken[0], problems);
  claim_ids(book.probes, book, taken[0], problems);
  claim_ids(book.signatures, book, taken[0], problems);
  claim_ids(book.tables, book, taken[1], problems);
  claim_ids(book.frameworks, book, taken[2], problems);

  std::vector<std::string> tables = ids_of(book.tables);
  tables.insert(tables.end(), computed_tables().begin(), computed_tables().end());
  tables.emplace_back(file_owner_table);
  const std::array<std::pair<std::string, std::vector<std::string>>, 6> defined{{
      {"cause", ids_of(book.causes)},
      {"signature", ids_of(book.signatures)},
      {"probe", ids_of(book.probes)},
      {"framework", ids_of(book.frameworks)},
      {"table", tables},
      {"precondition", ids_of(book.preconditions)},
  }};
  const NameChecker names(book);
  std::vector<Problem> warnings;
  for (const Use& use : uses) {
    if (use.kind == Kind::name) {
      if (std::string text = names.problem_with(use); !text.empty()) problems.push_back({use.place, std::move(text)});
      continue;
    }
    const auto& [noun, ids] = defined.at(static_cast<std::size_t>(use.kind));
    const auto fits = [&](const std::string& id) { return use.glob ? fits_glob(use.id, id) : use.id == id; };
    if (std::any_of(ids.begin(), ids.end(), fits)) continue;
    if (!book.files[static_cast<std::size_t>(use.place.file)].built_in && std::ranges::any_of(book.removed, fits)) {
      warnings.push_back(
          {use.place, fmt::format("warning: '{}' is no longer a built-in rule, so naming it has no effect", use.id)});
      continue;
    }
    const std::string hint = suggestion(use.id, ids);
    problems.push_back(
        {use.place, fmt::format("unknown {} '{}'{}", noun, use.id,
                                hint.empty() ? "; define it, or pick one from `checkfail rules list`" : hint)});
  }
  return warnings;
}

}  // namespace checkfail
