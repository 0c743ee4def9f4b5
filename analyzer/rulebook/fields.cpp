#include "rulebook/fields.h"

#include <fmt/format.h>

#include <algorithm>

#include "text/strings.h"

namespace checkfail {

void Fields::of(const Node& table, Loading& loading, const std::function<void(Fields&)>& read) {
  if (table.type != Node::Type::table) {
    loading.problems.push_back({table.place, "this must be a table of keys and values"});
    return;
  }
  // An unknown key is reported first: it is often why another is missing.
  const auto earlier_problems = static_cast<std::ptrdiff_t>(loading.problems.size());
  Fields fields(table, loading);
  fields.asked_.reserve(32);
  read(fields);
  for (const Node& child : table.children) {
    if (std::find(fields.asked_.begin(), fields.asked_.end(), child.key) != fields.asked_.end()) continue;
    std::vector<std::string> known(fields.asked_.begin(), fields.asked_.end());
    std::sort(known.begin(), known.end());
    known.erase(std::unique(known.begin(), known.end()), known.end());
    const std::string hint = suggestion(child.key, known);
    loading.problems.insert(
        loading.problems.begin() + earlier_problems,
        {child.key_place, fmt::format("unknown key '{}'{}", child.key,
                                      hint.empty() ? "; the keys here are " + join(known, ", ") : hint)});
  }
}

const Node* Fields::find(std::string_view key) {
  asked_.push_back(key);
  const auto found =
      std::find_if(table_.children.begin(), table_.children.end(), [&](const Node& node) { return node.key == key; });
  return found == table_.children.end() ? nullptr : &*found;
}

void Fields::require(std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (find(key) == nullptr) problem(place(), "the key '" + std::string(key) + "' is missing; add it");
  }
}

std::string Fields::text_of(const Node& node) const {
  if (node.type != Node::Type::string) problem(node.place, "this must be a string; put it in quotes");
  return node.text;
}

std::string Fields::text(std::string_view key) {
  const Node* node = find(key);
  return node != nullptr ? text_of(*node) : "";
}

bool Fields::flag(std::string_view key) {
  const Node* node = find(key);
  if (node != nullptr && node->type != Node::Type::boolean)
    problem(node->place, "this must be true or false, without quotes");
  return node != nullptr && node->text == "true";
}

std::optional<std::size_t> Fields::choice(std::string_view key, const std::vector<std::string>& words) {
  const Node* node = find(key);
  if (node == nullptr) return std::nullopt;
  const auto found = std::find(words.begin(), words.end(), node->text);
  if (found != words.end()) return found - words.begin();
  problem(node->place, fmt::format("unknown {} '{}'; use one of {}", key, node->text, join(words, ", ")));
  return std::nullopt;
}

std::string Fields::id(std::string_view key) {
  require({key});
  std::string id = text(key);
  const bool plain = std::all_of(id.begin(), id.end(), [](char c) { return is_word(c) || c == '.' || c == '-'; });
  if (const Node* node = find(key); node != nullptr && (!plain || id.empty())) {
    problem(node->place, "an id may contain only letters, digits, '.', '_' and '-'; rename it");
  }
  return id;
}

std::vector<const Node*> Fields::list(std::string_view key) {
  const Node* node = find(key);
  if (node == nullptr) return {};
  if (node->type != Node::Type::array) return {node};
  std::vector<const Node*> elements;
  elements.reserve(node->children.size());
  for (const Node& child : node->children) elements.push_back(&child);
  return elements;
}

std::vector<std::string> Fields::texts(std::string_view key) {
  std::vector<std::string> result;
  for (const Node* node : list(key)) result.push_back(text_of(*node));
  return result;
}

std::vector<std::string> Fields::references(std::string_view key, Kind kind, bool globs) {
  for (const Node* node : list(key)) loading_.note({kind, node->text, node->place, -1, globs});
  return texts(key);
}

std::string Fields::reference(std::string_view key, Kind kind) {
  if (const Node* node = find(key)) loading_.note({kind, node->text, node->place});
  return text(key);
}

void Fields::tables(std::string_view key, const std::function<void(Fields&)>& read) {
  for (const Node* node : list(key)) of(*node, loading_, read);
}

std::vector<const Node*> Fields::entries(std::string_view key) {
  const Node* node = find(key);
  std::vector<const Node*> result;
  if (node == nullptr) return result;
  if (node->type != Node::Type::table) problem(node->place, R"(this must be a table, such as { "name" = "value" })");
  for (const Node& child : node->children) {
    if (child.type == Node::Type::string) {
      result.push_back(&child);
    } else {
      problem(child.key_place, "this must be a string under a quoted name; put both in quotes");
    }
  }
  return result;
}

void Fields::note_uses(const Term& term, const Place& place) const {
  if (term.type == Term::Type::name) loading_.note({Kind::name, term.text, place, loading_.signature});
  if (term.type != Term::Type::call) return;
  if (term.text == "seen") loading_.note({Kind::signature, term.arguments[0].text, place, -1, true});
  if (term.text.starts_with("lookup")) loading_.note({Kind::table, term.arguments[0].text, place});
  if (term.pattern) pattern_of({.type = Node::Type::string, .text = term.arguments[1].text, .place = place});
  for (const Term& argument : term.arguments) note_uses(argument, place);
}

Expression Fields::expression_of(const Node& node) const {
  if (loading_.deferred_conditions) return Expression::deferred(node.text, loading_.deferred_conditions);
  try {
    Expression expression(node.type == Node::Type::boolean ? node.text : text_of(node), loading_.conditions);
    if (loading_.checks_uses) note_uses(expression.root(), node.place);
    constexpr std::size_t max_built_in_length = 200;
    if (loading_.compile_patterns && loading_.file->built_in && collapse_space(node.text).size() > max_built_in_length)
      problem(node.place, "this is over 200 characters long; name its parts with [[condition]]");
    return expression;
  } catch (const SyntaxError& error) {
    problem(node.place, std::string("bad expression: ") + error.what());
    return {};
  }
}

Expression Fields::expression(std::string_view key) {
  const Node* node = find(key);
  return node != nullptr ? expression_of(*node) : Expression();
}

Template Fields::template_of(const std::string& source, const Place& place) const {
  try {
    Template result(source, loading_.conditions);
    for (const Template::Part& part : result.parts()) {
      if (part.placeholder && loading_.checks_uses) note_uses(part.placeholder.root(), place);
    }
    return result;
  } catch (const SyntaxError& error) {
    problem(place, std::string("bad placeholder: ") + error.what());
    return {};
  }
}

Template Fields::sentence(std::string_view key) {
  const Node* node = find(key);
  return node != nullptr ? template_of(text_of(*node), node->place) : Template();
}

Pattern Fields::pattern_of(const Node& node) const {
  Pattern pattern(text_of(node));
  if (const std::string error = loading_.compile_patterns ? pattern.error() : ""; !error.empty()) {
    problem(node.place,
            "bad pattern: " + error + "; write it in RE2's syntax, which has no look-around or back-references");
  }
  return pattern;
}

std::optional<Pattern> Fields::pattern(std::string_view key) {
  const Node* node = find(key);
  return node != nullptr ? std::optional(pattern_of(*node)) : std::nullopt;
}

}  // namespace checkfail
