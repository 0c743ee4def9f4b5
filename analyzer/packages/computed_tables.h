#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/event.h"
#include "model/findings.h"
#include "packages/metadata/inventory.h"
#include "packages/package_rules.h"

namespace checkfail {

// The ids of the tables that lookup() computes from the packages. docs/rules.md describes them.
const std::vector<std::string>& computed_tables();

// A value never holds text from the key: only names from the rules or from installed metadata, and versions.
std::optional<std::string> computed_value(std::string_view table, const std::string& key, const Event* event,
                                          const Inventory& inventory, const LookUp& look_up);

// The packages that a log shows, with what the release tables say that they require. `framework` is installed even if
// no fact gives its version.
Inventory inventory_from(const Facts& facts, const std::string& framework, const LookUp& look_up);

// Adds the facts that an inventory gives, where the log does not state them.
void add_package_facts(const Inventory& inventory, const LookUp& look_up, Facts& facts);

}  // namespace checkfail
