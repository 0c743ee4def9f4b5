#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "packages/metadata/inventory.h"

// Finds the fewest packages to move so that a goal holds and no installed package's requirements break. It uses the
// installed metadata and the release tables, and no network.

namespace checkfail {

struct Goal {
  // Each must hold afterwards. A package is moved as little as possible. A bare name asks that the package is installed
  // and its own requirements are met.
  std::vector<Requirement> install;
  std::vector<std::string> upgrade;         // Each moves to the newest release that fits.
  std::set<std::string, std::less<>> keep;  // These stay as they are, unless the goal itself moves them.
};

struct Move {
  Range range;                            // What the installer must be told, so that it chooses as the solver did.
  std::optional<Version> version;         // The release that it will choose, if the tables know it.
  std::vector<Requirement> requirements;  // That release's.
  bool implied = false;                   // The installer does this by itself, for another package that moves.
  bool guessed = false;                   // Nothing shows that a fitting release exists.
};

struct Solution {
  std::map<std::string, Move> moves;
  std::vector<std::string>
      breaks;  // The requirements that it leaves unmet; empty unless nothing else reaches the goal.
};

// Returns nullopt if no release can meet the goal, or only one that needs a kept package replaced.
std::optional<Solution> solve(const Goal& goal, const Inventory& inventory);

}  // namespace checkfail
