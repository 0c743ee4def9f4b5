#pragma once

#include <string>
#include <vector>

#include "packages/metadata/inventory.h"
#include "packages/package_rules.h"

// Writes commands for pip, uv and conda.

namespace checkfail {

// One run of an installer.
struct InstallStep {
  enum class Kind { install, reinstall, remove };

  Kind kind = Kind::install;
  bool conda = false;
  std::vector<Requirement> requirements;  // Under conda's own names, for conda.
  std::vector<std::string> unknown_pins;  // Packages to hold at whichever version they have.
  std::vector<std::string> options;
};

// What follows the installer's `install`, one argument an element, without the unknown pins.
std::vector<std::string> arguments_of(const InstallStep& step);

// The steps, joined by &&, for a POSIX shell or for Windows.
std::string command_for(const std::vector<InstallStep>& steps, const Inventory& inventory, bool windows);

// The same change made in a uv project, where it lasts.
std::string uv_add_command(const InstallStep& step, const std::string& project);

// conda's name for a package; empty if it is not known to have one.
std::string conda_name_of(const std::string& package, const Inventory& inventory, const LookUp& look_up);

}  // namespace checkfail
