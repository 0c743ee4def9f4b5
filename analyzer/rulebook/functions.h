#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rulebook/expression.h"

namespace checkfail {

// A call of an operator or function. Throws SyntaxError if the name or the arguments are wrong.
Term make_call(std::string_view name, std::vector<Term> arguments);

// Applies a call to the values of its arguments, of which a pattern needs none.
MaybeValue call_function(const Term& call, std::span<const MaybeValue> arguments, const Scope& scope);

// Whether a term's value can only be a number or text written in a rule.
bool is_trusted(const Term& term);

}  // namespace checkfail
