#include "rulebook/rules.h"

#include <algorithm>
#include <array>

#include "rulebook/quantities.h"
#include "text/strings.h"

namespace checkfail {

std::string_view name_of(Role role) {
  constexpr std::array names{"origin", "consequence", "clue", "harmless"};
  return names.at(static_cast<std::size_t>(role));
}

bool has_marker(std::string_view text, const Pattern& marker) {
  // People name environments and project directories after frameworks.
  static const Pattern own_name(
      R"((envs|(?:[/\\](?:home|Users)[/\\]+[^/\\\s]+|[/\\]root|~))[/\\]+[^/\\\s]+[/\\]|envs[/\\]+[^/\\\s]+)");
  return marker.matches(text) && marker.matches(own_name.replace_all(text, "/-/"));
}

bool LineRule::fits(std::string_view text) const {
  const auto matches_text = [&](const Pattern& pattern) { return pattern.matches(text); };
  return std::ranges::any_of(patterns, matches_text) && !(unless && matches_text(*unless));
}

std::vector<std::string> Rulebook::signatures_of(const std::string& cause) const {
  const auto names_it = [&](const Meaning& meaning) { return std::ranges::count(meaning.causes, cause) > 0; };
  std::vector<std::string> ids;
  for (const Signature& signature : signatures) {
    if (names_it(signature.usual) || std::ranges::any_of(signature.cases, names_it)) ids.push_back(signature.id);
  }
  return ids;
}

std::vector<std::string> Rulebook::causes_decided_by(const std::string& probe) const {
  std::vector<std::string> ids;
  for (const CauseRule& cause : causes) {
    if (std::ranges::count(cause.probes, probe) > 0) ids.push_back(cause.id);
  }
  return ids;
}

std::string FixRule::package_sketch() const {
  std::vector<std::string> words;
  for (const auto& [verb, names] : {std::pair("install", &install),
                                    {"upgrade", &upgrade},
                                    {"reinstall", &reinstall},
                                    {"in place of", &replaces},
                                    {"built for", &build}}) {
    if (!names->empty()) words.insert(words.end(), {verb, names->sketch()});
  }
  if (!options.empty()) words.push_back(words.empty() ? "install " + options : options);
  return join(words, " ");
}

bool Precondition::is_assumed_by(const FixRule& fix) const {
  if (std::ranges::count(fix.assumes, id) > 0) return true;
  if (!words) return false;
  const std::vector<std::string> own = fix.when ? fix.when.names() : std::vector<std::string>();
  if (std::ranges::find_first_of(own, when.names()) != own.end()) return false;
  const auto is_set = [&](const auto& variable) { return words->matches(variable.first); };
  return words->matches(fix.text.source()) || words->matches(fix.command.source()) ||
         words->matches(fix.install.source()) || std::ranges::any_of(fix.sets, is_set);
}

std::vector<std::string> Rulebook::variables_read() const {
  std::vector<std::string> names;
  const auto add = [&](const std::vector<FixRule>& fixes) {
    for (const FixRule& fix : fixes) {
      for (const auto& variable : fix.sets) names.push_back(variable.first);
    }
  };
  for (const Signature& signature : signatures) add(signature.fixes);
  for (const CauseRule& cause : causes) add(cause.fixes);
  for (const Derivation& rule : derivations) {
    for (const std::string& name : rule.when ? rule.when.names() : std::vector<std::string>()) {
      if (name.starts_with("env.")) names.push_back(name.substr(name.find('.') + 1));
    }
  }
  return names;
}

bool Rulebook::is_line(LineKind kind, std::string_view text) const {
  return std::ranges::any_of(lines, [&](const LineRule& rule) { return rule.kind == kind && rule.fits(text); });
}

std::optional<std::string> Table::find(std::string_view key) const {
  const std::vector<long long> version = match == Match::version ? version_parts(key) : std::vector<long long>();
  const std::string* found = nullptr;
  std::vector<long long> highest;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (match != Match::version) {
      if (match == Match::exact ? rows[row].first == key : patterns[row].matches(key)) {
        found = &rows[row].second;
        break;
      }
      continue;
    }
    const std::vector<long long>& floor = versions[row];
    if (!version.empty() && compare_versions(floor, version) <= 0 && floor > highest) {
      highest = floor;
      found = &rows[row].second;
    }
  }
  return found != nullptr && !found->empty() ? std::optional(*found) : std::nullopt;
}

}  // namespace checkfail
