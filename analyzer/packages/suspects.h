#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/event.h"
#include "packages/metadata/inventory.h"
#include "packages/package_rules.h"

// Ties what is wrong with an environment to one error. Most environments have faults that do no harm, so a fault counts
// only if the traceback or the message leads to it.

namespace checkfail {

// The dotted module of an installed file: "torch.nn" for ".../site-packages/torch/nn/__init__.py". Empty for any other.
std::string installed_module(std::string_view path);

// The top-level modules that the error's traceback and message name, innermost first.
std::vector<std::string> modules_of(const Event& event);

// The package that provides a module, or an installed file: by the inventory, or else by the rules. Empty if unknown.
std::string package_of(std::string_view module_or_path, const Inventory& inventory, const LookUp& look_up);

// What to install for a module that is missing: as an installed package requires it, if one does. Empty if unknown.
std::string requirement_for(const std::string& module, const Event* event, const Inventory& inventory,
                            const LookUp& look_up);

// The names that suspect_field() knows, such as "package.damaged". docs/rules.md describes them.
const std::vector<std::string>& suspect_fields();

// Without an event, as in a health check, any fault of that kind counts.
std::optional<std::string> suspect_field(std::string_view name, const Event* event, const Inventory& inventory,
                                         const LookUp& look_up);

}  // namespace checkfail
