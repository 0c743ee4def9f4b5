#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rulebook/expression.h"

namespace checkfail {

// Returns a call of an operator or function. Throws SyntaxError if the name or the arguments are wrong.
Term make_call(std::string_view name, std::vector<Term> arguments);

// Returns the call's result, or nullopt if it is unknown. A pattern argument needs no value in `arguments`.
MaybeValue call_function(const Term& call, std::span<const MaybeValue> arguments, const Scope& scope);

// Whether a term's value can only be a number or text written in a rule.
bool is_trusted(const Term& term);

}  // namespace checkfail
