#pragma once

#include <string_view>
#include <vector>

#include "model/probe.h"
#include "packages/overlay_trial.h"

namespace checkfail {

// Runs overlay.py with the environment's interpreter. It uses the network, and runs what it downloads.
OverlayResult run_overlay(const OverlayRequest& request, const Inventory& inventory, const Environment& environment);

// That script's name and source. The build generates this function.
std::vector<std::pair<std::string_view, std::string_view>> overlay_script();

}  // namespace checkfail
