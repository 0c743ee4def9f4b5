#include "input/escapes.h"

#include <algorithm>
#include <array>

#include "search/pattern.h"
#include "text/json.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

std::string first_string(const Json& record, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    const auto field = record.find(key);
    if (field != record.end() && field->is_string()) return field->get<std::string>();
  }
  return "";
}

// structlog can give a traceback as a list of exceptions, the last raised first.
std::string listed_exceptions(const Json& record) {
  const auto list = record.find("exception");
  std::string text;
  if (list == record.end() || !list->is_array()) return text;
  for (auto raised = list->rbegin(); raised != list->rend(); ++raised) {
    const std::string type = first_string(*raised, {"exc_type"});
    if (!type.empty())
      text.append("\n").append(type).append(": ").append(first_string(*raised, {"exc_value"})).append("\n");
  }
  return text;
}

std::optional<char32_t> entity_value(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, char>, 6> named{
      {{"lt", '<'}, {"gt", '>'}, {"amp", '&'}, {"quot", '"'}, {"apos", '\''}, {"nbsp", ' '}}};
  for (const auto& [known, character] : named) {
    if (name == known) return character;
  }
  if (!name.starts_with('#')) return std::nullopt;
  name.remove_prefix(1);
  const auto number = to_integer(name.starts_with('x') ? "0" + std::string(name) : std::string(name));
  if (!number || *number < ' ') return std::nullopt;
  return static_cast<char32_t>(*number);
}

std::string decode_entities(std::string_view line) {
  static const Pattern entity(R"(&(#?\w{2,7});)");
  std::string result;
  std::size_t at = 0;
  while (const Match match = entity.find(line, at)) {
    const auto value = entity_value(match[1]);
    result += line.substr(at, (value ? match.begin() : match.end()) - at);
    if (value) append_utf8(result, *value);
    at = match.end();
  }
  return result.append(line.substr(at));
}

}  // namespace

std::optional<std::string> unwrap_json_record(std::string_view line) {
  line = trim(line);
  if (!line.starts_with("{\"") || !line.ends_with('}')) return std::nullopt;
  const auto shallow = [](int depth, Json::parse_event_t, Json&) { return depth <= 3; };
  const Json record = Json::parse(line, shallow, false);
  if (!record.is_object()) return std::nullopt;

  std::string text = first_string(record, {"log", "message", "msg", "MESSAGE", "textPayload", "text", "event", "line"});
  std::string trace =
      first_string(record, {"exc_info", "exception", "traceback", "stack_trace", "stacktrace", "exc_text", "error"});
  if (trace.empty()) trace = listed_exceptions(record);
  const bool has_text = record.contains("log") || record.contains("message") || record.contains("MESSAGE");
  if (text.empty() && trace.empty() && !has_text) return std::nullopt;
  if (text.ends_with('\n')) text.pop_back();

  const std::string level = lowered(first_string(record, {"level", "levelname", "severity"}));
  // A server's reply to a request that failed has no level. If it has other fields, any of them may be the reason.
  if (record.size() > 1 && text.empty() && level.empty() && line.starts_with("{\"error\"")) return std::nullopt;
  if (record.size() == 1 && record.contains("error")) return "ERROR: " + trace;
  if (level == "error" || first_string(record, {"object"}) == "error") text.insert(0, "ERROR: ");
  if (level == "fatal" || level == "critical") text.insert(0, "CRITICAL: ");
  if (level.starts_with("warn")) text.insert(0, "WARNING: ");
  if (!trace.empty()) text.append("\n").append(trace);
  if (const auto rank = record.find("rank"); rank != record.end() && rank->is_number_unsigned()) {
    const std::string prefix = "[rank" + rank->dump() + "]: ";
    static const Pattern line_start("(?m)^");
    text = line_start.replace_all(text, prefix);
  }
  return text;
}

std::optional<std::string> unescape_newlines(std::string_view line) {
  // What follows an escaped newline in a log would not begin a file name.
  static const Pattern escaped(
      R"(\\n(?:  |\\[ntu]|Traceback|[IWEF]\d{4}|\d{4}-\d\d-|[\[*]|[\w.]+(?:Error|Exception)\b|Aborted|Killed|Segm)|\\r\\n)");
  static const Pattern source_code(R"(^\s+(?:raise |print\(|assert |f?"|\w+ \+?= ))");
  if (!contains(line, "\\n") || !escaped.matches(line) || source_code.matches(line)) return std::nullopt;

  std::string result;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char next = line[at] == '\\' && at + 1 < line.size() ? line[at + 1] : '\0';
    const std::size_t digits = next == 'u' ? 4 : next == 'x' ? 2 : 0;
    const auto code = digits > 0 && at + 2 + digits <= line.size()
                          ? to_integer("0x" + std::string(line.substr(at + 2, digits)))
                          : std::nullopt;
    if (code && *code >= 0) {
      append_utf8(result, static_cast<char32_t>(*code));
      at += 1 + digits;
    } else if (const std::size_t known = std::string_view("nrt\"'\\/").find(next); known != std::string_view::npos) {
      result += "\n\r\t\"'\\/"[known];
      ++at;
    } else {
      result += line[at];
    }
  }
  return result;
}

std::optional<std::string> undo_web_damage(std::string_view line) {
  static const Pattern orphan_colour(
      R"((?:←|�|␛|\^\[|\\033|\\e|\\x1[bB]|\\u001[bB]|#033|\?)\[[0-9;]*[mKA]|\[(?:0?0|0?1|[39]\d)(?:;\d+)*m)");
  static const Pattern wide_space("\xC2\xA0");
  static const Pattern invisible("\xEF\xBB\xBF|\xE2\x80\x8B|[\x07\x08]");
  static const Pattern any("[&\xC2\xEF\xE2\x07\x08]|\\[[0-9;]*[mKA]");
  const auto suspect = [](char c) { return c == '&' || c == '[' || static_cast<signed char>(c) <= '\b'; };
  if (count_bytes(line, suspect) == 0 || !any.matches(line)) return std::nullopt;
  // "[30ms]" and "[1m30s]" are durations. A colour code that lost its escape closes no bracket.
  static const Pattern duration(R"(^\[\d+m(?:s|in|\d+(?:\.\d+)?s)?\])");
  const std::string text = decode_entities(line);
  std::string plain;
  std::size_t at = 0;
  while (const Match code = orphan_colour.find(text, at)) {
    const bool is_code = code[0] == "[0m" || !duration.matches(std::string_view(text).substr(code.begin(), 24));
    plain.append(text, at, (is_code ? code.begin() : code.end()) - at);
    at = code.end();
  }
  return invisible.replace_all(wide_space.replace_all(plain.append(text, at), " "), "");
}

}  // namespace checkfail
