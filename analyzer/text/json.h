#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace checkfail {

using Json = nlohmann::json;                 // For input: lookups stay fast with many keys.
using OrderedJson = nlohmann::ordered_json;  // For output.

// Returns null if the text is not JSON, or is nested more than 32 deep.
Json parse_json(std::string_view text);

// Producers omit fields or set them to null, so a missing field, or one of another type, reads as empty.
const Json& child(const Json& object, const char* key);
const Json& list_at(const Json& object, const char* key);
std::string text_at(const Json& object, const char* key);
std::int64_t number_at(const Json& object, const char* key);

OrderedJson or_null(const std::string& text);  // Null for an empty string.

template <typename T>
OrderedJson or_null(const std::optional<T>& value) {
  return value ? OrderedJson(*value) : OrderedJson();
}

void change_strings(OrderedJson& json, std::string (*change)(std::string_view));

// Without a final newline. An indent of -1 gives one line. Invalid UTF-8 becomes U+FFFD.
std::string to_text(const OrderedJson& json, int indent = -1);

// The same with a final newline, and safe for a terminal: JSON's own escapes leave the C1 controls as they are.
std::string to_printable_text(OrderedJson json, int indent = 2);

}  // namespace checkfail
