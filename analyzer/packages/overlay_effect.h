#pragma once

#include <string>

#include "model/event.h"
#include "packages/overlay_trial.h"

namespace checkfail {

// What an install into an overlay would do to the environment.
struct OverlayEffect {
  Inventory after;
  Values moved;        // The new version of each package that it installs.
  std::string harm;    // A framework that it replaces in passing, or a requirement that it breaks; empty if none.
  std::string broken;  // The package that has that requirement.
};

OverlayEffect effect_of(const OverlayResult& result, const InstallStep& step, const Inventory& before,
                        const LookUp& look_up);

}  // namespace checkfail
