#pragma once

#include <string>

#include "rulebook/rules.h"

// Rules as JSON, for `explain` and `rules list`. docs/json.md lists the fields.

namespace checkfail {

// The cause, signature or probe with this id, in full; empty if there is none.
std::string rule_json(const Rulebook& book, const std::string& id);

// All of them, in brief.
std::string rule_list_json(const Rulebook& book);

}  // namespace checkfail
