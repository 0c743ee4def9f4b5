#pragma once

#include <set>

#include "diagnose/claims.h"

// An issue's title often quotes the error that its log then shows. Both functions return nullopt if `quotation` is not
// such a quote.

namespace checkfail {

// The same error further down, with its frames or its level.
std::optional<Choice> original_of(const Claims& claims, std::size_t quotation);

// A later error that continues where the quotation stops, with the words that identify the cause.
std::optional<Choice> completion_of(const Claims& claims, std::size_t quotation, const std::set<std::size_t>& visited);

}  // namespace checkfail
