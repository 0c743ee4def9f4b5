#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace checkfail {

// Returns the message of a JSON Lines record (Docker, journald, structured loggers), prefixed with its level if that
// is a warning or worse. Returns std::nullopt for any other line.
std::optional<std::string> unwrap_json_record(std::string_view line);

// Returns the line unescaped, if it is several lines joined by escaped newlines. Returns std::nullopt for any other
// line, such as one with the Windows path C:\new.
std::optional<std::string> unescape_newlines(std::string_view line);

// Undoes HTML entities, no-break spaces, byte-order marks, and colour codes that lost their escape character.
// Returns std::nullopt for a line that shows no sign of them.
std::optional<std::string> undo_web_damage(std::string_view line);

}  // namespace checkfail
