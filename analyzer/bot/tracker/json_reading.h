#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

// Trackers leave fields out or make them null, so a missing field, or one of another type, reads as empty.

namespace checkfail::bot {

using Json = nlohmann::json;

// Null if the text is not JSON, or is nested deeper than any tracker's.
Json parse_json(std::string_view text);

const Json& child(const Json& object, const char* key);
std::string text_at(const Json& object, const char* key);
std::int64_t number_at(const Json& object, const char* key);

}  // namespace checkfail::bot
