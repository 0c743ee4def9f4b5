#include "diagnose/fixes.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "packages/catalog.h"
#include "text/strings.h"

namespace checkfail {
namespace {

constexpr std::size_t max_next_steps = 2;

struct PlannedFix {
  Fix fix;
  PlanRisk risk = PlanRisk::none;
  int size = 0;
};

bool is_windows(const Context& context) {
  return context.get("os") == "windows";
}

bool is_false(const Expression& condition, const Context& context) {
  const MaybeValue value = condition.value(context);
  return value && value->text == "false";
}

bool meets_preconditions(const FixRule& rule, const Context& context) {
  return std::ranges::none_of(context.book->preconditions, [&](const Precondition& precondition) {
    return is_false(precondition.when, context) && precondition.is_assumed_by(rule);
  });
}

// Whether the rules or installed metadata know of a package. Anyone can register a name that is only in a log.
bool is_vouched_for(const std::string& name, const Context& context) {
  if (!releases_of(name).empty() || context.inventory().find(name) != nullptr) return true;
  const Table* known = find_rule(context.book->tables, "module-package");
  const auto names_it = [&](const auto& row) { return normal_name(row.second) == name; };
  if (known != nullptr && std::ranges::any_of(known->rows, names_it)) return true;
  return std::ranges::any_of(context.inventory().installed, [&](const auto& entry) {
    return std::ranges::count(entry.second.requirements, name, &Requirement::name) > 0;
  });
}

// Returns false if a placeholder is unknown, or a word is not a requirement that may be installed.
bool fill_requirements(const Template& source, const Context& context, std::vector<std::string>& requirements) {
  const auto text = source.fill_verbatim(context);
  if (!text) return false;
  const bool from_rules = std::ranges::all_of(source.parts(), [&](const Template::Part& part) {
    return !part.placeholder || part.placeholder.value(context).value_or(Value()).trusted;
  });
  for (const std::string_view word : split(*text, ' ')) {
    if (word.empty()) continue;
    const auto requirement = contains(word, "@") ? std::nullopt : parse_requirement(word);
    if (!requirement || (!from_rules && !is_vouched_for(requirement->name, context))) return false;
    requirements.push_back(requirement->text());
  }
  return true;
}

std::optional<PackageChange> fill_change(const FixRule& rule, const Context& context) {
  PackageChange change{.options = rule.options};
  const auto build = rule.build.fill_command(context);
  if (!build || !fill_requirements(rule.install, context, change.install) ||
      !fill_requirements(rule.upgrade, context, change.upgrade) ||
      !fill_requirements(rule.reinstall, context, change.reinstall) ||
      !fill_requirements(rule.replaces, context, change.replaces))
    return std::nullopt;
  change.build = *build;
  return change;
}

// Writes the command that sets the variables. Returns false if one is unknown, or if that is all the fix does and the
// job already had them so.
bool fill_variables(const FixRule& rule, const Context& context, Fix& fix) {
  const bool windows = is_windows(context);
  std::vector<std::string> commands;
  bool followed = !rule.sets.empty() && !rule.changes_packages();
  for (const auto& [name, source] : rule.sets) {
    const auto value = source.fill_verbatim(context);
    if (!value) return false;
    fix.sets[name] = *value;
    followed = followed && context.variable(name) == *value;
    commands.push_back(windows          ? fmt::format("set \"{}={}\"", name, *value)
                       : value->empty() ? "unset " + name
                                        : fmt::format("export {}={}", name, shell_path(*value)));
  }
  fix.command = join(commands, " && ");
  return !followed;
}

// The command is built from the same values that a trial uses.
std::optional<PlannedFix> fill_fix(const FixRule& rule, const Context& context) {
  if (!rule.when.allows(context) || !meets_preconditions(rule, context)) return std::nullopt;
  const auto text = rule.text.fill(context);
  const auto command = rule.command.fill_command(context);
  if (!text || !command) return std::nullopt;
  PlannedFix result{
      {.text = *text, .warning = rule.warning, .trial = rule.trial, .tried = rule.tried.fill(context).value_or("")}};
  Fix& fix = result.fix;
  if (!fill_variables(rule, context, fix)) return std::nullopt;
  if (rule.changes_packages()) {
    const auto change = fill_change(rule, context);
    const auto plan = change ? plan_in(*change, context) : std::nullopt;
    if (!plan) return std::nullopt;
    // An overlay cannot stand for a build, nor for whatever else the command does.
    if (rule.trusted && rule.options.empty() && command->empty())
      fix.packages = {*change, fix.text, fix.warning, fix.command, rule.search};
    apply_plan(fix, *plan);
    result.risk = plan->risk;
    result.size = plan->size;
  }
  if (!command->empty()) fix.command.append(fix.command.empty() ? "" : " && ").append(*command);
  return result;
}

std::set<std::string> key_words(const std::string& text) {
  static const Pattern word(R"(\w{4,})");
  const std::string small = lowered(text);
  std::set<std::string> words;
  for (Match match = word.find(small); match; match = word.find(small, match.end())) words.emplace(match[0]);
  return words;
}

// A cause's general fix often repeats the signature's fix in other words.
bool repeats(const Fix& later, const Fix& earlier) {
  if (!later.command.empty()) return later.command == earlier.command;
  const std::set<std::string> said = key_words(earlier.text);
  const std::set<std::string> words = key_words(later.text);
  const auto shared = std::ranges::count_if(words, [&](const std::string& word) { return said.contains(word); });
  return later.text == earlier.text || shared * 2 > std::ssize(words);
}

void add_unless_repeated(std::vector<Fix>& fixes, Fix fix) {
  if (std::ranges::none_of(fixes, [&](const Fix& earlier) { return repeats(fix, earlier); }))
    fixes.push_back(std::move(fix));
}

// Package fixes that follow one another are alternatives, so the safest and smallest goes first.
void order_alternatives(std::vector<PlannedFix>& fixes) {
  const auto is_other = [](const PlannedFix& planned) { return planned.size == 0; };
  for (auto first = fixes.begin(); first != fixes.end();) {
    const auto last = std::find_if(first, fixes.end(), is_other);
    std::stable_sort(first, last, [](const PlannedFix& a, const PlannedFix& b) {
      return std::tie(a.risk, a.size) < std::tie(b.risk, b.size);
    });
    first = std::find_if_not(last, fixes.end(), is_other);
  }
}

}  // namespace

void add_fixes(Cause& cause, const std::vector<std::vector<const FixRule*>>& lists, const Context& context) {
  std::vector<Fix> last_resorts;
  for (const std::vector<const FixRule*>& rules : lists) {
    std::vector<PlannedFix> planned;
    for (const FixRule* rule : rules) {
      const bool any = rule->next ? !cause.next.empty() : !planned.empty() || !cause.fixes.empty();
      if ((rule->fallback && any) || (rule->search && !context.searching)) continue;
      auto filled = fill_fix(*rule, context);
      if (!filled) continue;
      if (rule->next) {
        if (cause.next.size() < max_next_steps) add_unless_repeated(cause.next, std::move(filled->fix));
      } else if (rule->search || filled->risk == PlanRisk::breaks) {
        last_resorts.push_back(std::move(filled->fix));
      } else {
        planned.push_back(std::move(*filled));
      }
    }
    order_alternatives(planned);
    for (PlannedFix& one : planned) add_unless_repeated(cause.fixes, std::move(one.fix));
  }
  for (Fix& fix : last_resorts) add_unless_repeated(cause.fixes, std::move(fix));
}

bool is_contradicted(const Template& advice, const Context& context) {
  return !meets_preconditions({.text = advice}, context);
}

std::optional<PackagePlan> plan_in(const PackageChange& change, const Context& context) {
  return plan_change(change, context.inventory(), context.tables(), is_windows(context));
}

void apply_plan(Fix& fix, const PackagePlan& plan) {
  if (!plan.summary.empty()) fix.text += " " + plan.summary;
  if (!plan.warning.empty()) fix.warning.append(fix.warning.empty() ? "" : " ").append(plan.warning);
  fix.command.append(fix.command.empty() ? "" : " && ").append(plan.command);
}

}  // namespace checkfail
