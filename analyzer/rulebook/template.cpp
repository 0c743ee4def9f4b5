#include "rulebook/template.h"

#include <algorithm>

#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr std::size_t max_value_bytes = 300;

// Returns the offset of the brace that ends a placeholder, ignoring braces in quotes.
std::size_t placeholder_end(std::string_view source, std::size_t at) {
  for (char quote = 0; at < source.size(); ++at) {
    if (quote == 0 && source[at] == '}') return at;
    if (source[at] == quote) {
      quote = 0;
    } else if (quote == 0 && (source[at] == '"' || source[at] == '\'')) {
      quote = source[at];
    }
  }
  throw SyntaxError("a '{' is never closed; write '{{' for a literal brace");
}

using Text = std::optional<std::string>;

bool has_controls(const std::string& text) {
  return printable(text) != text || text.find_first_of("\n\t") != std::string::npos;
}

Text fill_with(const std::vector<Template::Part>& parts, const Scope& scope, Text (*write)(const Value&)) {
  std::string result;
  for (const Template::Part& part : parts) {
    result += part.text;
    if (!part.placeholder) continue;
    const MaybeValue value = part.placeholder.value(scope);
    const Text text = value ? write(*value) : std::nullopt;
    if (!text) return std::nullopt;
    result += *text;
  }
  return result;
}

}  // namespace

Template::Template(std::string_view source, const NamedConditions& named) : source_(source), parts_(1) {
  for (std::size_t at = 0; at < source.size(); ++at) {
    const std::string_view rest = source.substr(at);
    if (rest.starts_with("{{") || rest.starts_with("}}")) {
      parts_.back().text += source[at++];
    } else if (source[at] == '{') {
      const std::size_t end = placeholder_end(source, at);
      parts_.back().placeholder = Expression(source.substr(at + 1, end - at - 1), named);
      parts_.emplace_back();
      at = end;
    } else {
      const auto brace = std::find_if(rest.begin() + 1, rest.end(), [](char c) { return c == '{' || c == '}'; });
      parts_.back().text.append(rest.begin(), brace);
      at += static_cast<std::size_t>(brace - rest.begin()) - 1;
    }
  }
}

std::optional<std::string> Template::fill(const Scope& scope) const {
  return fill_with(parts_, scope, [](const Value& value) {
    if (value.trusted) return Text(value.text);
    // A space that concat() put at either end separates the value from the sentence.
    return Text((value.text.starts_with(' ') ? " " : "") + clip(collapse_space(value.text), max_value_bytes) +
                (value.text.ends_with(' ') ? " " : ""));
  });
}

std::optional<std::string> Template::fill_command(const Scope& scope) const {
  return fill_with(parts_, scope, [](const Value& value) {
    if (value.trusted) return Text(value.text);
    const bool suspect = value.text.starts_with('-') || value.text.size() > max_value_bytes || has_controls(value.text);
    return suspect ? std::nullopt : Text(shell_path(value.text));
  });
}

std::optional<std::string> Template::fill_verbatim(const Scope& scope) const {
  return fill_with(parts_, scope,
                   [](const Value& value) { return has_controls(value.text) ? std::nullopt : Text(value.text); });
}

std::string Template::sketch() const {
  std::string result;
  for (const Part& part : parts_) {
    result += part.text;
    if (!part.placeholder) continue;
    const std::vector<std::string> names = part.placeholder.names();
    result += "<" + (names.empty() ? "" : names[0]) + ">";
  }
  return result;
}

}  // namespace checkfail
