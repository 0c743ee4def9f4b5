#include "diagnose/package_trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "diagnose/fixes.h"
#include "packages/pins.h"
#include "packages/suspects.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr int max_attempts = 14;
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

class PackageTrial {
 public:
  enum class Verdict { works, fails, shows_nothing, cannot_try };

  PackageTrial(const Context& context, const Overlay& overlay) : context_(context), overlay_(overlay) {}

  // Only an import that fails now can show anything.
  bool find_failing(const std::vector<Import>& imports) {
    const OverlayResult result = overlay_({.imports = imports}, context_.inventory());
    if (result.failed_import) failing_ = imports.at(*result.failed_import);
    if (result.status == OverlayResult::Status::unavailable) give_up(result.output);
    return result.status != OverlayResult::Status::unavailable;
  }

  // A search steps down through the series of its package, and then through its major versions.
  Verdict attempt(Fix& fix) {
    PackageChange change = fix.packages->change;
    for (int steps = 1; attempts_ < max_attempts && (failing_ || !fix.packages->search); ++steps) {
      chosen_.reset();
      const Verdict verdict = attempt(fix, change);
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

  Verdict attempt(Fix& fix, const PackageChange& change) {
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

    const Values moved = moved_in(result, step);
    if (!change.install.empty()) {
      const auto first = moved.find(parse_requirement(change.install[0])->name);
      if (first != moved.end()) chosen_ = parse_version(first->second);
    }
    if (const std::string harm = harm_of(result, step); !harm.empty() || moved.empty()) {
      failures_.push_back(fmt::format("{} {}", asked, moved.empty() ? "changes nothing" : harm));
      return Verdict::fails;
    }
    if (result.failed_import) {
      // A caller that no longer uses the name would cure the program, though the name is still missing.
      const std::string provider = package_of(failing_->module, context_.inventory(), context_.tables());
      if (!provider.empty() && !moved.contains(provider) && is_look_up_only()) return Verdict::shows_nothing;
      failures_.push_back(fmt::format("with {}, {}", asked, last_error_in(result.output)));
      return Verdict::fails;
    }
    record(fix, *plan, moved);
    return Verdict::works;
  }

  bool is_look_up_only() const {
    const auto look_up = context_.event != nullptr ? look_up_in(context_.event->message) : std::nullopt;
    return look_up && look_up->module == failing_->module && context_.get("package.caller") &&
           !context_.get("package.importing");
  }

  // conda's overlay holds every package, and not only those that it changed.
  Values moved_in(const OverlayResult& result, const InstallStep& step) const {
    Values moved;
    for (const Distribution& now : result.installed) {
      const Distribution* before = context_.inventory().find(now.name);
      const bool reinstalled =
          step.kind == InstallStep::Kind::reinstall && before != nullptr &&
          std::ranges::count(step.requirements, step.conda ? before->conda_name : now.name, &Requirement::name) > 0;
      if (before == nullptr || before->version != now.version || reinstalled) moved[now.name] = now.version;
    }
    return moved;
  }

  // What else the install would break or replace; empty if nothing.
  std::string harm_of(const OverlayResult& result, const InstallStep& step) const {
    const Inventory& before = context_.inventory();
    Inventory after = before;
    for (const Distribution& now : result.installed) {
      Distribution& entry = after.installed[now.name];
      const auto is_it = [&](const Requirement& asked) {
        return asked.name == now.name || asked.name == entry.conda_name;
      };
      if (!entry.name.empty() && entry.version != now.version &&
          context_.look_up("package-role", now.name) == "framework" && std::ranges::none_of(step.requirements, is_it))
        return "would replace " + now.name;
      if (entry.version != now.version)
        entry = {.name = now.name,
                 .version = now.version,
                 .installer = step.conda ? "conda" : "pip",
                 .declared = now.declared};
    }
    apply_markers(after);
    std::set<std::pair<std::string, std::string>> known;
    for (const Conflict& conflict : conflicts_in(before)) known.emplace(conflict.requirer, conflict.requirement.name);
    for (const Conflict& conflict : conflicts_in(after)) {
      if (!known.contains({conflict.requirer, conflict.requirement.name}))
        return "would break a requirement: " + conflict.text;
    }
    return "";
  }

  // The command then asks for the very releases that were tried.
  void record(Fix& fix, PackagePlan& plan, const Values& moved) const {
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
      plan.command = command_for(plan.steps, context_.inventory(), false);
      if (fix.packages->change.replaces.empty()) plan.summary.clear();
    }
    fix = {.text = fix.packages->text,
           .command = fix.packages->variables,
           .warning = fix.packages->warning,
           .sets = fix.sets};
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
    if (context.inventory().provider_of(import->module) != nullptr ||
        context.look_up("requirement-for", import->module))
      imports.push_back(*import);
  };
  if (context.event == nullptr) return imports;
  // A lazy module wraps the failure in an exception of its own, and only that one's traceback has the user's line.
  for (const Judgement& judgement : events) {
    const Event& event = *judgement.event;
    if (&event != context.event && (event.chain == 0 || event.chain != context.event->chain)) continue;
    const auto own = std::ranges::find_if(
        event.frames, [&](const Frame& frame) { return context.look_up("file-owner", frame.file) == "program"; });
    if (own != event.frames.end()) add(import_in(own->code));
  }
  if (const auto importing = context.get("package.importing")) add(Import{*importing});
  add(look_up_in(context.event->message));
  return imports;
}

std::vector<std::string> try_package_fixes(Cause& cause, const std::vector<Import>& imports, const Context& context,
                                           const Overlay& overlay) {
  using Verdict = PackageTrial::Verdict;
  if (std::ranges::none_of(cause.fixes, [](const Fix& fix) { return fix.packages.has_value(); }))
    return {"--try had no package fix to test"};
  PackageTrial trial(context, overlay);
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
