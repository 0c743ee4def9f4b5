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
  bool adrift = false;    // Follows damage, so its boundaries are a guess: it may be part of another record.
};

// Splits JSON Lines, an array of objects or a sequence of such arrays into objects, keeping one in memory at a time.
// Unlike a parser, it resynchronizes after damage. `record` returns whether it got a complete record, which clears
// `adrift` for the records that follow.
void split_json_records(Source& text, const std::function<bool(const JsonRecord&)>& record);

}  // namespace checkfail::triage
