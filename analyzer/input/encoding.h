#pragma once

#include <string_view>

#include "input/source.h"

namespace checkfail {

// The same text as UTF-8 without a byte-order mark. UTF-16 is known by its mark or by its zero bytes.
// Other bytes pass unchanged. `bytes` must outlive the result.
Source as_utf8(Source& bytes);

// Judges by the start of a decoded input. Stray NULs and invalid bytes do not stop a log from being text.
bool looks_like_text(std::string_view start);

// The same lines, with those that are binary data left empty. Text that follows data on its last line is kept, since
// data seldom ends in a newline. `bytes` must outlive the result.
Source without_binary_lines(Source& bytes);

}  // namespace checkfail
