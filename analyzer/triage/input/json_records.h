#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "input/source.h"

namespace checkfail::triage {

struct JsonRecord {
  std::int64_t line = 0;  // Where it begins.
  std::string text;       // From `{` to its `}`. Only its brackets and quotes have been checked.
  std::string damage;     // If set, what is wrong with it.
  bool adrift = false;    // Its place in the file is a guess, after damage: it may be a part of another record.
};

// Cuts JSON lines, an array of objects or a row of such arrays into the objects, holding one at a time. Unlike a
// parser, it finds its footing again after damage. `record` says whether it was a whole record, which ends a drift.
void split_json_records(Source& text, const std::function<bool(const JsonRecord&)>& record);

}  // namespace checkfail::triage
