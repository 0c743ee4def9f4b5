#pragma once

#include <string_view>

#include "input/source.h"

namespace checkfail {

// Returns the text as UTF-8 without a byte-order mark. UTF-16 is detected by its mark or by its zero bytes.
// Other bytes pass unchanged. `bytes` must outlive the result.
Source as_utf8(Source& bytes);

// Judges by the start of a decoded input. Stray NULs and invalid bytes do not stop a log from being text.
bool looks_like_text(std::string_view start);

// Returns the same lines, with binary ones emptied. Text that follows binary data on its last line is kept, since
// such data seldom ends in a newline. `bytes` must outlive the result.
Source without_binary_lines(Source& bytes);

}  // namespace checkfail
