#include "packages/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "packages/pins.h"
#include "packages/project_files.h"
#include "text/strings.h"

namespace checkfail {
namespace {

using StepKind = InstallStep::Kind;

class Planner {
 public:
  Planner(const PackageChange& change, const Inventory& inventory, const LookUp& look_up, bool windows)
      : change_(change), inventory_(inventory), look_up_(look_up), windows_(windows) {}

  std::optional<PackagePlan> run() {
    const bool planned = !change_.build.empty()       ? switch_build()
                         : !change_.replaces.empty()  ? replace()
                         : !change_.reinstall.empty() ? reinstall()
                                                      : install(change_.install);
    if (!planned) return std::nullopt;
    if (plan_.command.empty()) plan_.command = command_for(plan_.steps, inventory_, windows_);
    if (inventory_.externally_managed)
      warn("pip may not change the system's own Python, so this makes a virtual environment. Run the program in it.");
    return std::move(plan_);
  }

 private:
  void warn(const std::string& sentence) {
    if (!sentence.empty()) plan_.warning.append(plan_.warning.empty() ? "" : " ").append(sentence);
  }

  std::optional<Version> installed_version(const std::string& name) const {
    const Distribution* installed = inventory_.find(name);
    return installed != nullptr ? parse_version(installed->version) : std::nullopt;
  }

  // A new package goes to conda only in an environment that holds nothing else.
  bool is_for_conda(const std::string& name) const {
    if (inventory_.conda.empty() || !change_.options.empty() || conda_name_of(name, inventory_, look_up_).empty())
      return false;
    const auto by_pip = [](const auto& entry) {
      return entry.second.installer == "pip" || entry.second.installer == "uv";
    };
    return inventory_.find(name) != nullptr || std::ranges::none_of(inventory_.installed, by_pip);
  }

  InstallStep step_for(StepKind kind, bool conda) const {
    InstallStep step{kind, conda};
    for (const std::string_view option : split(change_.options, ' ')) {
      if (!option.empty() && kind != StepKind::remove) step.options.emplace_back(option);
    }
    return step;
  }

  // Holds a package at its installed version. Returns false if that is unknown and the shell cannot ask for it.
  bool pin(InstallStep& step, const std::string& name, const std::vector<std::string>& extras = {}) const {
    auto version = installed_version(name);
    if (!version) {
      if (!windows_) step.unknown_pins.push_back(Requirement{name}.text());
      if (!extras.empty()) step.requirements.push_back({name, extras});
      return !windows_;
    }
    // A log shows __version__, which can differ from the metadata in its local part, and people shorten versions.
    if (!inventory_.complete) version->local.clear();
    const bool shortened = step.conda || (!inventory_.complete && version->release.size() < 3);
    if (step.conda) version = Version{.release = version->release};
    step.requirements.push_back(
        {step.conda ? conda_name_of(name, inventory_, look_up_) : name, extras, {{"==", *version, shortened}}});
    return true;
  }

  // A framework's build for one accelerator comes from its maker's index, and so must what is compiled against it.
  void add_index(InstallStep& step, const std::string& name, const std::string& build = "") const {
    const std::string framework = look_up_("built-for", name).value_or(name);
    const std::string local = build.empty() ? installed_version(framework).value_or(Version()).local : build;
    const auto index = look_up_("wheel-index", framework + "+" + local);
    if (step.conda || !index || std::ranges::count(step.options, *index + local) > 0) return;
    step.options.insert(step.options.end(), {"--extra-index-url", *index + local});
  }

  bool reinstall() {
    InstallStep step = step_for(StepKind::reinstall, is_for_conda(normal_name(change_.reinstall[0])));
    for (const std::string& given : change_.reinstall) {
      const std::string name = normal_name(given);
      const Distribution* installed = inventory_.find(name);
      if (installed != nullptr ? installed->from_source : inventory_.complete) return false;
      if (!pin(step, name)) return false;
      add_index(step, name);
    }
    plan_.steps.push_back(std::move(step));
    return true;
  }

  // The same releases of a framework and its companions, built for another accelerator.
  bool switch_build() {
    const std::string framework = normal_name(change_.reinstall.at(0));
    if (installed_version(framework).value_or(Version()).release.size() < 3 || is_for_conda(framework)) return false;
    InstallStep step = step_for(StepKind::install, false);
    for (const auto& [name, distribution] : inventory_.installed) {
      auto version = parse_version(distribution.version);
      if (!version || look_up_("built-for", name).value_or(name) != framework) continue;
      if (name == framework && version->local == change_.build) return false;
      version->local = change_.build;
      step.requirements.push_back({.name = name, .range = {{"==", *version}}});
    }
    add_index(step, framework, change_.build);
    plan_.steps.push_back(std::move(step));
    return true;
  }

  // For distributions that install the same files. The new one is installed first, so that a failed download leaves
  // the environment as it was, and again last, because removing the others deletes its files.
  bool replace() {
    std::vector<std::string> wanted = change_.install;
    InstallStep removal = step_for(StepKind::remove, false);
    std::optional<Version> version;
    for (const std::string& given : change_.replaces) {
      const std::string name = normal_name(given);
      if (inventory_.complete && inventory_.find(name) == nullptr) continue;
      if (is_for_conda(name)) return false;
      if (!version) version = installed_version(name);
      const auto requires_it = [&](const auto& entry) {
        return std::ranges::count(entry.second.requirements, name, &Requirement::name) > 0;
      };
      const auto requirer = std::ranges::find_if(inventory_.installed, requires_it);
      if (requirer == inventory_.installed.end()) {
        removal.requirements.push_back({name});
      } else {
        plan_.summary = fmt::format("{} requires {}, so that stays listed, and only its files are replaced.",
                                    requirer->first, name);
      }
    }
    if (inventory_.complete && !version) return false;

    InstallStep last = step_for(StepKind::reinstall, false);
    for (const std::string& given : wanted) {
      Requirement requirement{normal_name(given)};
      const auto own = installed_version(requirement.name);
      if (own || version) requirement.range = {{"==", own.value_or(version.value_or(Version()))}};
      last.requirements.push_back(std::move(requirement));
    }
    InstallStep first = last;
    first.kind = StepKind::install;
    // The same release needs what its twin needs. An unknown one must not move anything else either.
    first.options.emplace_back("--no-deps");
    if (!removal.requirements.empty()) plan_.steps = {first, removal};
    plan_.steps.push_back(last);
    return true;
  }

  bool install(const std::vector<std::string>& texts) {
    Goal goal{.keep = frameworks_in(inventory_, look_up_)};
    for (const std::string& text : texts) {
      const auto requirement = parse_requirement(text);
      if (!requirement) return false;
      goal.install.push_back(*requirement);
    }
    for (const std::string& name : change_.upgrade) {
      const Distribution* installed = inventory_.find(normal_name(name));
      if (installed != nullptr ? installed->from_source : inventory_.complete) return false;
      goal.upgrade.push_back(normal_name(name));
    }
    const auto solution = solve(goal, inventory_);
    if (!solution) return false;

    InstallStep pip = step_for(StepKind::install, false);
    InstallStep conda = step_for(StepKind::install, true);
    if (!add_moves(goal, *solution, pip, conda)) return false;
    if (!solution->breaks.empty()) {
      plan_.risk = PlanRisk::breaks;
      warn(fmt::format("This breaks other packages: {}. A separate environment avoids that.",
                       join(solution->breaks, "; ")));
    }
    const std::string project = conda.requirements.empty() ? uv_project_to_change(pip, inventory_) : "";
    if (project.empty()) warn(project_warning(pip.requirements.empty() ? conda : pip, inventory_, look_up_));
    add_pins(*solution, pip, conda, project,
             change_.options.empty() && pip.requirements.empty() && pip.unknown_pins.empty());
    return true;
  }

  // Returns false if there is nothing to do.
  bool add_moves(const Goal& goal, const Solution& solution, InstallStep& pip, InstallStep& conda) {
    std::vector<std::string> moved;
    for (const auto& [name, move] : solution.moves) {
      const auto now = installed_version(name);
      if (move.guessed) plan_.risk = std::max(plan_.risk, PlanRisk::guess);
      if (goal.keep.contains(name)) plan_.risk = std::max(plan_.risk, PlanRisk::moves_framework);
      if (now && move.version)
        moved.push_back(fmt::format("{} from {} to {}", name, now->text(), move.version->text()));
      if (move.implied) continue;
      // conda's channels have few old releases for a new Python.
      plan_.size += move.version || !now ? 1 : is_for_conda(name) ? 4 : 3;
      const auto asked = std::ranges::find(goal.install, name, &Requirement::name);
      Requirement requirement{name, asked != goal.install.end() ? asked->extras : std::vector<std::string>(),
                              move.range};
      if (is_for_conda(name) && requirement.extras.empty()) {
        conda.requirements.push_back(
            {.name = conda_name_of(name, inventory_, look_up_), .range = for_conda(move.range, now)});
        continue;
      }
      if ((!now || !move.version) && std::ranges::count(goal.upgrade, name) > 0) {
        const std::string option = inventory_.pip == "uv" ? "--upgrade-package=" + name : "--upgrade";
        if (std::ranges::count(pip.options, option) == 0) pip.options.push_back(option);
      }
      pip.requirements.push_back(std::move(requirement));
      add_index(pip, name);
    }
    if (!moved.empty()) plan_.summary = fmt::format("That takes {}.", join(moved, ", "));

    // What a package lacks of its extras, or in a log of its requirements, only the installer can tell.
    for (const Requirement& wanted : goal.install) {
      const bool incomplete = !wanted.extras.empty() || (wanted.range.empty() && !inventory_.complete);
      if (solution.moves.contains(wanted.name) || !incomplete) continue;
      if (is_for_conda(wanted.name)) return false;
      pin(pip, wanted.name, wanted.extras);
      if (!wanted.extras.empty() && !inventory_.complete)
        warn("If another framework is installed too, pin it in this command, or its libraries can be replaced.");
    }
    return !pip.requirements.empty() || !conda.requirements.empty() || !pip.unknown_pins.empty() ||
           (goal.install.empty() && goal.upgrade.empty());
  }

  // conda's channels skip many patch releases, so another series is asked for as a whole.
  static Range for_conda(Range range, const std::optional<Version>& now) {
    for (Specifier& bound : range) {
      if (bound.relation == ">=" && bound.version == now) bound.relation = ">";
      if ((bound.relation != "==" && bound.relation != ">=") || bound.version.release.size() < 3) continue;
      if (now && now->series(2) == bound.version.series(2)) continue;
      bound.version = Version{.release = {bound.version.release[0], bound.version.release[1]}};
      bound.wildcard = bound.relation == "==";
    }
    return range;
  }

  void add_pins(const Solution& solution, InstallStep& pip, InstallStep& conda, const std::string& project,
                bool skip_pip) {
    const auto is_named = [&](const std::string& name) {
      return std::ranges::count(pip.requirements, name, &Requirement::name) > 0 ||
             std::ranges::count(pip.unknown_pins, name) > 0;
    };
    if (!conda.requirements.empty()) {
      for (const std::string& name : frameworks_in(inventory_, look_up_)) {
        if (is_for_conda(name) && !solution.moves.contains(name)) pin(conda, name);
      }
      plan_.steps.push_back(conda);
    }
    if (skip_pip) return;
    for (const std::string& name : change_.follow) {
      if (!is_named(name)) pip.requirements.push_back({name});
    }
    for (const Distribution* framework : frameworks_to_pin(solution, inventory_, look_up_)) {
      if (!is_named(framework->name) && !pin(pip, framework->name))
        warn(
            fmt::format("Add {0}==VERSION, with the installed version, so that {0} is not replaced.", framework->name));
    }
    if (!project.empty()) {
      plan_.command = uv_add_command(pip, project);
      plan_.summary +=
          (plan_.summary.empty() ? "" : " ") +
          std::string("It changes pyproject.toml and uv.lock too, since `uv run` would otherwise undo it.");
    }
    for (const Distribution* dependant : dependants_to_pin(solution, inventory_, look_up_)) {
      if (!is_named(dependant->name) && inventory_.complete) pin(pip, dependant->name);
    }
    for (Requirement& bound : major_version_bounds(solution, inventory_, look_up_))
      pip.requirements.push_back(std::move(bound));
    plan_.steps.push_back(pip);
  }

  const PackageChange& change_;
  const Inventory& inventory_;
  const LookUp& look_up_;
  bool windows_;
  PackagePlan plan_;
};

}  // namespace

std::optional<PackagePlan> plan_change(const PackageChange& change, const Inventory& inventory, const LookUp& look_up,
                                       bool windows) {
  return Planner(change, inventory, look_up, windows).run();
}

}  // namespace checkfail
