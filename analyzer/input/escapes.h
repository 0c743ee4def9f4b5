#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace checkfail {

// The text that a JSON-lines record carries (Docker, journald, structured loggers), with its level in front
// where that is an error. Nothing for any other line.
std::optional<std::string> unwrap_json_record(std::string_view line);

// The line with its backslash escapes undone, if it is several lines written as one. Nothing for any other,
// such as one with the Windows path C:\new.
std::optional<std::string> unescape_newlines(std::string_view line);

// Undoes HTML entities, no-break spaces, byte-order marks, and colour codes that lost their escape character.
// Nothing for a line that shows no sign of them.
std::optional<std::string> undo_web_damage(std::string_view line);

}  // namespace checkfail
