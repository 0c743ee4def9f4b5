#include "packages/solver.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "packages/catalog.h"

// The search repairs one unmet requirement at a time, and backtracks. With transformers 4.46 (which requires
// huggingface-hub<1) and huggingface-hub 2.8 installed, it can move the dependency down or the requirer up. If datasets
// requires huggingface-hub>=1, the first way breaks that in turn and costs a second move. Allowing one move, then two,
// and so on makes the first solution the smallest.

namespace checkfail {
namespace {

using Moves = std::map<std::string, Move>;

constexpr int max_cost = 6;
constexpr int max_steps = 4000;
constexpr int cost_of_a_guess = 3;

struct Unmet {
  std::string requirer;
  Requirement requirement;
};

class Solver {
 public:
  Solver(const Goal& goal, const Inventory& inventory) : goal_(goal), inventory_(inventory) {
    for (const auto& [name, distribution] : inventory.installed) {
      if (auto version = parse_version(distribution.version)) versions_.emplace(name, std::move(*version));
    }
    for (const Conflict& conflict : conflicts_in(inventory))
      old_conflicts_.emplace(conflict.requirer, conflict.requirement.name);
    if (const auto python = inventory.markers.find("python_full_version"); python != inventory.markers.end())
      python_ = parse_version(python->second);
  }

  std::optional<Solution> run() {
    // An upgrade wants the newest release, even if that takes more moves than a small step would.
    for (int cost = goal_.upgrade.empty() ? 0 : max_cost; cost <= max_cost; ++cost) {
      steps_ = 0;
      if (auto moves = reach(0, {}, cost)) return Solution{bounded(std::move(*moves))};
    }
    return forced();
  }

 private:
  const Version* version_of(const std::string& name, const Moves& moves) const {
    if (const auto move = moves.find(name); move != moves.end())
      return move->second.version ? &*move->second.version : nullptr;
    const auto installed = versions_.find(name);
    return installed == versions_.end() ? nullptr : &installed->second;
  }

  bool can_move(const std::string& name, const Moves& moves) const {
    const Distribution* installed = inventory_.find(name);
    return !moves.contains(name) && (installed == nullptr || (!goal_.keep.contains(name) && !installed->from_source));
  }

  bool is_bare_goal(const std::string& name) const {
    return std::ranges::any_of(goal_.install, [&](const Requirement& r) { return r.name == name && r.range.empty(); });
  }

  // Calls `visit` for each requirement that the moves touch. One that was already unmet is not the fix's
  // business, unless the goal names its requirer.
  template <typename Visit>
  void each_requirement(const Moves& moves, Visit visit) const {
    for (const auto& [name, move] : moves) {
      for (const Requirement& requirement : move.requirements) visit(name, requirement);
    }
    for (const auto& [name, distribution] : inventory_.installed) {
      if (moves.contains(name)) continue;
      for (const Requirement& requirement : distribution.requirements) {
        const bool old = old_conflicts_.contains({name, requirement.name});
        if (old ? is_bare_goal(name) : moves.contains(requirement.name)) visit(name, requirement);
      }
    }
  }

  bool is_met(const Requirement& requirement, const Moves& moves) const {
    if (const Version* version = version_of(requirement.name, moves)) return allows(requirement.range, *version);
    const auto move = moves.find(requirement.name);
    if (move == moves.end()) return !inventory_.complete || inventory_.find(requirement.name) != nullptr;
    return is_satisfiable(both(move->second.range, requirement.range));
  }

  std::vector<Unmet> unmet(const Moves& moves) const {
    std::vector<Unmet> found;
    each_requirement(moves, [&](const std::string& requirer, const Requirement& requirement) {
      if (!is_met(requirement, moves)) found.push_back({requirer, requirement});
    });
    return found;
  }

  static Range both(Range a, const Range& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
  }

  const std::vector<Requirement>& requirements_of(const Release& release) {
    const auto [entry, fresh] = parsed_.try_emplace(release.requires_line);
    for (const std::string& line : fresh ? release.declared() : std::vector<std::string>()) {
      const auto requirement = parse_requirement(line);
      if (requirement && marker_holds(requirement->marker, inventory_.markers)) entry->second.push_back(*requirement);
    }
    return entry->second;
  }

  bool has_wheel(const Release& release) {
    const auto [entry, fresh] = wheels_.try_emplace(release.python, true);
    if (fresh && python_) entry->second = allows(parse_range(release.python).value_or(Range()), *python_);
    return entry->second;
  }

  // The ways to move a package into a range, best first: the last release of the nearest series, or else the newest.
  std::vector<Move> options(const std::string& name, const Range& range, bool newest) {
    const std::vector<Release>& releases = releases_of(name);
    const Version* now = version_of(name, {});
    std::vector<const Release*> fitting;
    bool covered = false;
    for (const Release& release : releases) {
      if (!allows(range, release.version)) continue;
      covered = true;
      if ((now == nullptr || release.version != *now) && has_wheel(release)) fitting.insert(fitting.begin(), &release);
    }
    if (now != nullptr && !newest) {
      std::ranges::stable_sort(fitting, {}, [&](const Release* release) {
        const std::vector<std::uint64_t>& parts = release->version.release;
        const bool up = release->version > *now;
        return std::tuple(up, up ? parts[0] : 0, up && parts.size() > 1 ? parts[1] : 0);
      });
    }
    std::vector<Move> moves;
    moves.reserve(fitting.size());
    for (const Release* release : fitting) moves.push_back({range, release->version, requirements_of(*release)});
    // The tables say nothing of a range outside them, or of a Python that is newer than they are. But what is older
    // than a release that has no wheel for this Python has none either.
    const bool below = !releases.empty() && !covered && !is_satisfiable(both(range, {{">", releases[0].version}}));
    const bool known = below ? !has_wheel(releases[0]) : covered && has_any_wheel(releases);
    if (!known && is_satisfiable(range)) moves.push_back({range});
    return moves;
  }

  bool has_any_wheel(const std::vector<Release>& releases) {
    return std::ranges::any_of(releases, [&](const Release& release) { return has_wheel(release); });
  }

  // Moves the goal's packages, from number `index` on, and then repairs what that broke.
  std::optional<Moves> reach(std::size_t index, const Moves& moves, int budget) {
    const std::size_t installs = goal_.install.size();
    if (index == installs + goal_.upgrade.size()) return repair(moves, budget);
    const bool upgrade = index >= installs;
    const std::string& name = upgrade ? goal_.upgrade[index - installs] : goal_.install[index].name;
    const Version* now = version_of(name, moves);
    Range range;
    for (const Requirement& wanted : goal_.install) {
      if (!upgrade && wanted.name == name) range = both(range, wanted.range);
    }
    if (moves.contains(name) || (!upgrade && now != nullptr && allows(range, *now)))
      return reach(index + 1, moves, budget);
    if (upgrade && now != nullptr) range = {{">", Version{now->epoch, now->release, now->pre, now->post, now->dev}}};
    for (Move& move : options(name, range, upgrade)) {
      // There may be no later release, and then the installer should go on with the rest.
      if (upgrade && !move.version && now != nullptr) move.range[0].relation = ">=";
      move.guessed = upgrade && !move.version && !releases_of(name).empty();
      Moves next = moves;
      next[name] = std::move(move);
      if (auto solved = reach(index + 1, next, budget)) return solved;
      if (steps_ > max_steps) break;
    }
    return std::nullopt;
  }

  std::optional<Moves> repair(const Moves& moves, int budget) {
    if (budget < 0 || ++steps_ > max_steps) return std::nullopt;
    std::vector<Unmet> problems = unmet(moves);
    if (problems.empty()) return moves;
    // Moving a package can make its missing dependencies unnecessary, so those come last.
    std::ranges::stable_sort(problems, {},
                             [&](const Unmet& p) { return inventory_.find(p.requirement.name) == nullptr; });
    // One that nothing can repair ends this branch at once.
    const auto is_stuck = [&](const Unmet& p) {
      return !can_move(p.requirer, moves) && !can_move(p.requirement.name, moves);
    };
    if (std::ranges::any_of(problems, is_stuck)) return std::nullopt;
    if (auto solved = move_dependency(problems[0], moves, budget)) return solved;
    return move_requirer(problems[0], moves, budget);
  }

  std::optional<Moves> move_dependency(const Unmet& problem, const Moves& moves, int budget) {
    const std::string& name = problem.requirement.name;
    if (!can_move(name, moves)) return std::nullopt;
    const bool installed = inventory_.find(name) != nullptr;
    for (Move& move : options(name, problem.requirement.range, false)) {
      move.implied = moves.contains(problem.requirer);
      // Adding a package disturbs nothing, and neither do the private dependencies that follow their requirer.
      const int cost = installed && (move.version || !move.implied) ? 1 : 0;
      if (cost > budget || steps_ > max_steps) break;
      Moves next = moves;
      next[name] = std::move(move);
      if (auto solved = repair(next, budget - cost)) return solved;
    }
    return std::nullopt;
  }

  std::optional<Moves> move_requirer(const Unmet& problem, const Moves& moves, int budget) {
    const Version* now = version_of(problem.requirer, moves);
    if (budget < 1 || now == nullptr || !can_move(problem.requirer, moves)) return std::nullopt;
    std::vector<Move> ways = options(problem.requirer, {}, false);
    const std::string& dependency = problem.requirement.name;
    // A requirer that is too old for its dependency needs a later release. The tables may not have that one yet.
    const Version* has = version_of(dependency, moves);
    const Range wanted = has != nullptr               ? Range{{">=", *has}}
                         : moves.contains(dependency) ? moves.at(dependency).range
                                                      : Range();
    const bool up = std::ranges::any_of(simplified(wanted), [&](const Specifier& bound) {
      return bound.relation[0] != '<' && !is_satisfiable(both(problem.requirement.range, {{">=", bound.version}}));
    });
    const Range side{{up ? ">" : "<", Version{now->epoch, now->release}}};
    std::erase_if(ways, [&](const Move& way) { return !way.version || !allows(side, *way.version); });
    if (!wanted.empty() && (up || releases_of(problem.requirer).empty()))
      ways.push_back({.range = side, .guessed = true});
    for (Move& move : ways) {
      const int cost = move.guessed ? cost_of_a_guess : 1;
      if (move.version) move.range = {{">=", *move.version}};
      Moves next = moves;
      next[problem.requirer] = std::move(move);
      if (auto solved = repair(next, budget - cost)) return solved;
      if (steps_ > max_steps) break;
    }
    return std::nullopt;
  }

  // Narrows each range to what the dependants accept, and to the chosen release if the installer would go past it.
  Moves bounded(Moves moves) {
    const Moves chosen = moves;
    for (auto& entry : moves) {
      Move& move = entry.second;
      const Range own = simplified(move.range);
      each_requirement(chosen, [&](const std::string&, const Requirement& requirement) {
        if (requirement.name == entry.first && is_met(requirement, chosen))
          move.range = both(move.range, requirement.range);
      });
      const auto overshoots = [&](const Release& release) {
        return release.version > *move.version && allows(move.range, release.version) && has_wheel(release);
      };
      if (move.version && std::ranges::any_of(releases_of(entry.first), overshoots)) {
        // Without a lower bound, the installer could keep the release that is there.
        if (!own.empty() && own[0].relation != "<") move.range.push_back({">=", *move.version});
        move.range.push_back({"<=", *move.version});
      }
      move.range = simplified(move.range);
      const bool implied = move.implied && text_of(move.range) == text_of(own);
      // An installer that meets a conflict would otherwise go back through years of releases.
      const Version* now = version_of(entry.first, {});
      if (move.version && now != nullptr && *move.version < *now)
        move.range = simplified(both(move.range, {{">=", *parse_version(move.version->series(2))}}));
      move.implied = implied;
    }
    return moves;
  }

  // Nothing keeps every requirement, so this only reaches the goal, and says what that breaks.
  std::optional<Solution> forced() {
    Solution solution;
    for (const Requirement& wanted : goal_.install) {
      const Version* now = version_of(wanted.name, {});
      if (now != nullptr && allows(wanted.range, *now)) continue;
      const auto spares_kept = [&](const Move& move) {
        return std::ranges::all_of(move.requirements,
                                   [&](const Requirement& r) { return !goal_.keep.contains(r.name) || is_met(r, {}); });
      };
      const std::vector<Move> ways = options(wanted.name, wanted.range, false);
      const auto way = std::ranges::find_if(ways, spares_kept);
      if (way == ways.end()) return std::nullopt;
      solution.moves[wanted.name] = *way;
    }
    if (solution.moves.empty()) return std::nullopt;
    for (const auto& [requirer, requirement] : unmet(solution.moves)) {
      const Version* version = version_of(requirer, solution.moves);
      if (version != nullptr && inventory_.find(requirement.name) != nullptr)
        solution.breaks.push_back(fmt::format("{} {} requires {}", requirer, version->text(), requirement.text()));
    }
    return solution;
  }

  const Goal& goal_;
  const Inventory& inventory_;
  std::map<std::string, Version> versions_;
  std::set<std::pair<std::string, std::string>> old_conflicts_;
  std::optional<Version> python_;
  std::map<std::string_view, std::vector<Requirement>> parsed_;
  std::map<std::string_view, bool> wheels_;
  int steps_ = 0;
};

}  // namespace

std::optional<Solution> solve(const Goal& goal, const Inventory& inventory) {
  return Solver(goal, inventory).run();
}

}  // namespace checkfail
