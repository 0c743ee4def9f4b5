#pragma once

#include <string_view>

namespace checkfail {

// Whether the text that stands where a log format has its host can be one. A source file's name cannot, as in
// "[worker.py:492]", nor can what a person put in a host's place, such as "..." or "<host>".
bool can_be_host(std::string_view text);

}  // namespace checkfail
