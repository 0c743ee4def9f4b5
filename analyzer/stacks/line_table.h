#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace checkfail {

// Returns the source line of the instruction at a byte offset, from a code object's line table. Returns nullopt if the
// offset is past the table's end.
std::optional<int> line_at(int python_minor, std::string_view table, int first_line, std::int64_t offset);

}  // namespace checkfail
