#pragma once

#include <set>

#include "diagnose/claims.h"

// A report's title often quotes the error that its log then shows. Each gives nothing if `quotation` is no such quote.

namespace checkfail {

// The same error further down, with its frames or its level.
std::optional<Choice> original_of(const Claims& claims, std::size_t quotation);

// An error further down that goes on where the quotation stops, with the words that tell the cause.
std::optional<Choice> completion_of(const Claims& claims, std::size_t quotation, const std::set<std::size_t>& visited);

}  // namespace checkfail
