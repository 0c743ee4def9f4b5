#pragma once

#include "rulebook/fields.h"
#include "rulebook/rules.h"

namespace checkfail {

// Reads a [[fix]] table, and reports a command that would not be safe to paste.
FixRule read_fix(Fields& fields);

}  // namespace checkfail
