#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/package_change.h"
#include "packages/installers.h"

namespace checkfail {

// How far a plan can be trusted, best first.
enum class PlanRisk {
  none,
  moves_framework,  // That was asked for, but another plan may do without it.
  guess,            // Nothing shows that a fitting release exists.
  breaks,           // It leaves another package's requirement unmet.
};

struct PackagePlan {
  std::vector<InstallStep> steps;
  std::string command;
  std::string summary;  // What it moves, as a sentence; empty if the command says it all.
  std::string warning;
  PlanRisk risk = PlanRisk::none;
  int size = 0;  // Grows with the number of packages that it moves, and with what is unknown about them.
};

// Returns nullopt if the change is already made, or cannot be made safely.
std::optional<PackagePlan> plan_change(const PackageChange& change, const Inventory& inventory, const LookUp& look_up,
                                       bool windows);

}  // namespace checkfail
