#include "bot/tracker/json_reading.h"

#include <stdexcept>

namespace checkfail::bot {

Json parse_json(std::string_view text) {
  constexpr int deepest = 32;
  try {
    return Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
      if (depth > deepest) throw std::length_error("nested too deeply");
      return true;
    });
  } catch (const std::exception&) {
    return nullptr;
  }
}

const Json& child(const Json& object, const char* key) {
  static const Json nothing;
  const auto found = object.find(key);
  return found == object.end() ? nothing : *found;
}

std::string text_at(const Json& object, const char* key) {
  const Json& value = child(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

std::int64_t number_at(const Json& object, const char* key) {
  const Json& value = child(object, key);
  return value.is_number_integer() ? value.get<std::int64_t>() : 0;
}

}  // namespace checkfail::bot
