#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "input/source.h"

namespace checkfail {

bool is_notebook(std::string_view start);

// Calls `line` for each line of a Jupyter notebook's outputs, with its line number in the file. Code and Markdown
// cells are skipped. Returns the number of lines read; `damage` is set if the JSON is invalid or truncated.
std::int64_t read_notebook(Source& text, const std::function<void(std::string_view text, std::int64_t number)>& line,
                           std::string& damage);

}  // namespace checkfail
