#include "text/json.h"

#include <stdexcept>

#include "text/utf8.h"

namespace checkfail {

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

const Json& list_at(const Json& object, const char* key) {
  static const Json empty = Json::array();
  const Json& value = child(object, key);
  return value.is_array() ? value : empty;
}

std::string text_at(const Json& object, const char* key) {
  const Json& value = child(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

std::int64_t number_at(const Json& object, const char* key) {
  const Json& value = child(object, key);
  return value.is_number_integer() ? value.get<std::int64_t>() : 0;
}

OrderedJson or_null(const std::string& text) {
  return text.empty() ? OrderedJson() : OrderedJson(text);
}

void change_strings(OrderedJson& json, std::string (*change)(std::string_view)) {
  if (json.is_string()) json = change(json.get_ref<const std::string&>());
  if (!json.is_structured()) return;
  for (OrderedJson& part : json) change_strings(part, change);
}

std::string to_text(const OrderedJson& json, int indent) {
  return json.dump(indent, ' ', false, OrderedJson::error_handler_t::replace);
}

std::string to_printable_text(OrderedJson json, int indent) {
  change_strings(json, printable);
  return to_text(json, indent) + "\n";
}

}  // namespace checkfail
