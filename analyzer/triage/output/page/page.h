#pragma once

#include <string_view>

namespace checkfail::triage {

// The files of this directory as one HTML page, split where its JSON goes. embed.cmake defines them.
extern const std::string_view page_before_data;
extern const std::string_view page_after_data;

}  // namespace checkfail::triage
