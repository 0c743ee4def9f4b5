#include "diagnose/package_trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "diagnose/fixes.h"
#include "packages/catalog.h"
#include "packages/overlay_effect.h"
#include "packages/suspects.h"
#include "rulebook/owners.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr int max_attempts = 20;
constexpr int max_additions = 4;
constexpr int steps_within_a_major = 3;

std::vector<std::string> identifiers_in(std::string_view list) {
  static const Pattern name(R"((?:^|,)\s*\(?\s*(\w+))");
  std::vector<std::string> names;
  for (Match match = name.find(list); match; match = name.find(list, match.end())) names.emplace_back(match[1]);
  return names;
}

// The import statement that a line of source begins with.
std::optional<Import> import_in(const std::string& code) {
  static const Pattern statement(R"(^(?:import (\w[\w.]*)|from (\w[\w.]*) import ([^;#]*)))");
  const Match match = statement.find(code);
  if (!match) return std::nullopt;
  return Import{std::string(match[1].empty() ? match[2] : match[1]), identifiers_in(match[3])};
}

std::optional<Import> look_up_in(const std::string& message) {
  static const Pattern missing(
      R"(No module named '(?P<module>[\w.]+)'|cannot import name '(?P<name>\w+)' from '(?P<module>[\w.]+)')"
      R"(|module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)')");
  const Match match = missing.find(message);
  if (!match) return std::nullopt;
  return Import{std::string(match.named("module")), identifiers_in(match.named("name"))};
}

std::string statement_of(const Import& import) {
  return import.names.empty() ? fmt::format("`import {}`", import.module)
                              : fmt::format("`from {} import {}`", import.module, join(import.names, ", "));
}

std::string last_error_in(const std::string& output) {
  static const Pattern error(R"((?m)^(?:[\w.]*(?:Error|Exception)\b|ERROR:|error\b| *×).*)");
  std::string_view line = split(trim(output), '\n').back();
  for (Match match = error.find(output); match; match = error.find(output, match.end())) line = match[0];
  return clip(collapse_space(line), 160);
}

std::string error_without_paths(const std::string& output) {
  const std::string error = last_error_in(output);
  return error.substr(0, error.find_first_of("(/["));
}

class PackageTrial {
 public:
  enum class Verdict { works, fails, shows_nothing, cannot_try };

  PackageTrial(const Context& context, const Overlay& overlay, const Rediagnose& rediagnose)
      : context_(context), overlay_(overlay), rediagnose_(rediagnose) {}

  // Only an import that fails now can show anything.
  bool find_failing(const std::vector<Import>& imports) {
    const OverlayResult result = overlay_({.imports = imports}, context_.inventory());
    if (result.failed_import) failing_ = imports.at(*result.failed_import);
    errors_seen_ = {error_without_paths(result.output)};
    if (result.status == OverlayResult::Status::unavailable) give_up(result.output);
    return result.status != OverlayResult::Status::unavailable;
  }

  // A search steps down through the series of its package, and then through its major versions.
  Verdict attempt(Fix& fix) {
    PackageChange change = fix.packages->change;
    for (int steps = 1; attempts_ < max_attempts && (failing_ || !fix.packages->search); ++steps) {
      chosen_.reset();
      const Verdict verdict = attempt(fix, change, fix.packages->text, 0);
      if (verdict != Verdict::fails || !fix.packages->search || !chosen_) return verdict;
      const bool by_major = steps >= steps_within_a_major && chosen_->release[0] > 0;
      change.install[0] =
          fmt::format("{}<{}", parse_requirement(change.install[0])->name, chosen_->series(by_major ? 1 : 2));
    }
    return Verdict::shows_nothing;
  }

  std::vector<std::string> notes() {
    constexpr std::size_t max_shown = 3;
    if (failures_.size() > max_shown) {
      const std::string more = fmt::format("and {} more", failures_.size() - max_shown);
      failures_.resize(max_shown);
      failures_.push_back(more);
    }
    if (!failures_.empty()) notes_.push_back("--try dropped what did not work: " + join(failures_, "; "));
    return std::move(notes_);
  }

 private:
  Verdict give_up(const std::string& reason) {
    notes_.push_back("--try could not test the fix, which is shown untried: " + reason);
    return Verdict::cannot_try;
  }

  Verdict attempt(Fix& fix, const PackageChange& change, const std::string& text, int additions) {
    auto plan = plan_in(change, context_);
    if (!plan || plan->risk == PlanRisk::breaks) return Verdict::shows_nothing;
    // A replacement's last step leaves the same files as all of them together.
    if (plan->steps.size() > 1 && change.replaces.empty()) return Verdict::shows_nothing;
    InstallStep& step = plan->steps.back();
    ++attempts_;
    const OverlayResult result =
        overlay_({step, failing_ ? std::vector{*failing_} : std::vector<Import>()}, context_.inventory());
    const std::string asked = step.requirements.empty() ? "" : step.requirements[0].text();
    if (result.status == OverlayResult::Status::unavailable) return give_up(result.output);
    if (result.status == OverlayResult::Status::refused) {
      // Only a refusal that is about the packages says anything of the fix.
      const auto trouble = context_.look_up("installer-trouble", result.output);
      if (trouble) return give_up(*trouble);
      failures_.push_back(fmt::format("{} cannot be installed beside the other packages", asked));
      return Verdict::fails;
    }

    const OverlayEffect effect = effect_of(result, step, context_.inventory(), context_.tables());
    if (additions == 0 && !change.install.empty()) {
      const auto first = effect.moved.find(parse_requirement(change.install[0])->name);
      if (first != effect.moved.end()) chosen_ = parse_version(first->second);
    }
    const bool can_add = additions < max_additions && attempts_ < max_attempts;
    if (!effect.broken.empty() && can_add && std::ranges::count(change.follow, effect.broken) == 0 &&
        !context_.look_up("package-role", effect.broken)) {
      PackageChange wider = change;
      wider.follow.push_back(effect.broken);
      return attempt(fix, wider, text, additions + 1);
    }
    if (!effect.harm.empty() || effect.moved.empty()) {
      failures_.push_back(fmt::format("{} {}", asked, effect.moved.empty() ? "changes nothing" : effect.harm));
      return Verdict::fails;
    }
    if (!result.failed_import) {
      record(fix, text, *plan, effect.moved);
      return Verdict::works;
    }
    // A caller that no longer uses the name would cure the program, though the name is still missing.
    const std::string provider = package_of(failing_->module, context_.inventory(), context_.tables());
    if (!provider.empty() && !effect.moved.contains(provider) && is_look_up_only()) return Verdict::shows_nothing;
    if (can_add && change.reinstall.empty() && change.replaces.empty() && !fix.packages->search) {
      const Verdict verdict = attempt_next_error(fix, change, text, additions, result.output, effect.after);
      if (verdict == Verdict::works || verdict == Verdict::cannot_try) return verdict;
    }
    if (additions == 0 || !change.follow.empty())
      failures_.push_back(fmt::format("with {}, {}", asked, last_error_in(result.output)));
    return Verdict::fails;
  }

  // Old code in a new environment often has several errors, one behind the other.
  Verdict attempt_next_error(Fix& fix, const PackageChange& change, const std::string& text, int additions,
                             const std::string& output, const Inventory& packages) {
    if (!rediagnose_ || !errors_seen_.insert(error_without_paths(output)).second) return Verdict::fails;
    for (const Fix& next : rediagnose_(output, packages)) {
      if (!next.packages || !next.sets.empty() || attempts_ >= max_attempts) continue;
      const PackageChange& more = next.packages->change;
      if (!more.reinstall.empty() || !more.replaces.empty()) continue;
      PackageChange both = change;
      both.install.insert(both.install.end(), more.install.begin(), more.install.end());
      both.upgrade.insert(both.upgrade.end(), more.upgrade.begin(), more.upgrade.end());
      const Verdict verdict =
          attempt(fix, both, text + " For the error that follows: " + next.packages->text, additions + 1);
      if (verdict == Verdict::works || verdict == Verdict::cannot_try) return verdict;
    }
    return Verdict::fails;
  }

  bool is_look_up_only() const {
    const auto look_up = context_.event != nullptr ? look_up_in(context_.event->message) : std::nullopt;
    return look_up && look_up->module == failing_->module && context_.get("package.caller") &&
           !context_.get("package.importing");
  }

  // The command then asks for the very releases that were tried.
  void record(Fix& fix, const std::string& text, PackagePlan& plan, const Values& moved) const {
    constexpr std::size_t max_named = 5;
    const bool plain = plan.command == command_for(plan.steps, context_.inventory(), false);
    std::vector<std::string> names;
    for (const auto& [name, version] : moved) {
      if (names.size() < max_named) names.push_back(fmt::format("{} {}", name, version));
      for (Requirement& asked : plan.steps.back().requirements) {
        if (asked.name == name && !plan.steps.back().conda)
          asked.range = parse_range("==" + version).value_or(asked.range);
      }
    }
    if (moved.size() > max_named) names.push_back(fmt::format("{} more", moved.size() - max_named));
    if (plain) {
      std::erase_if(plan.steps.back().options,
                    [](const std::string& option) { return option.starts_with("--upgrade"); });
      plan.command = command_for(plan.steps, context_.inventory(), false);
      if (fix.packages->change.replaces.empty()) plan.summary.clear();
    }
    fix = {.text = text, .command = fix.packages->variables, .warning = fix.packages->warning, .sets = fix.sets};
    apply_plan(fix, plan);
    fix.tried = failing_ ? fmt::format("in an overlay with {}, {} works, and no other package's requirements break",
                                       join(names, ", "), statement_of(*failing_))
                         : fmt::format(
                               "in an overlay, {} installed, and no other package's requirements break. The failure "
                               "itself was not repeated",
                               join(names, ", "));
  }

  const Context& context_;
  const Overlay& overlay_;
  const Rediagnose& rediagnose_;
  std::set<std::string> errors_seen_;
  std::optional<Import> failing_;
  std::optional<Version> chosen_;  // Of the first package, in the last attempt.
  int attempts_ = 0;
  std::vector<std::string> failures_;
  std::vector<std::string> notes_;
};

}  // namespace

std::vector<Import> imports_to_repeat(const std::vector<Judgement>& events, const Context& context) {
  std::vector<Import> imports;
  const auto add = [&](const std::optional<Import>& import) {
    if (!import || contains(import->module, "__main__")) return;
    const std::string& module = import->module;
    if (context.inventory().provider_of(module) != nullptr || !cataloged_package(module).empty() ||
        context.look_up("requirement-for", module) ||
        context.look_up("standard-module", module.substr(0, module.find('.'))))
      imports.push_back(*import);
  };
  if (context.event == nullptr) return imports;
  // A lazy module wraps the failure in an exception of its own, and only that one's traceback has the user's line.
  for (const Judgement& judgement : events) {
    const Event& event = *judgement.event;
    if (&event != context.traceback() && (event.chain == 0 || event.chain != context.event->chain)) continue;
    const auto own =
        std::ranges::find_if(event.frames, [&](const Frame& frame) { return is_program_code(frame.file, context); });
    if (own != event.frames.end()) add(import_in(own->code));
  }
  if (const auto importing = context.get("package.importing")) add(Import{*importing});
  add(look_up_in(context.event->message));
  return imports;
}

std::vector<std::string> try_package_fixes(Cause& cause, const std::vector<Import>& imports, const Context& context,
                                           const Overlay& overlay, const Rediagnose& rediagnose) {
  using Verdict = PackageTrial::Verdict;
  if (std::ranges::none_of(cause.fixes, [](const Fix& fix) { return fix.packages.has_value(); }))
    return {"--try had no package fix to test"};
  PackageTrial trial(context, overlay, rediagnose);
  bool going = trial.find_failing(imports);
  std::vector<Fix> kept;
  for (Fix& fix : cause.fixes) {
    const bool search = fix.packages && fix.packages->search;
    const Verdict verdict = going && fix.packages ? trial.attempt(fix) : Verdict::shows_nothing;
    going = going && verdict != Verdict::works && verdict != Verdict::cannot_try;
    if (verdict == Verdict::works) {
      kept.insert(kept.begin(), std::move(fix));
    } else if (verdict != Verdict::fails && !search) {
      kept.push_back(std::move(fix));
    }
  }
  cause.fixes = std::move(kept);
  return trial.notes();
}

}  // namespace checkfail
