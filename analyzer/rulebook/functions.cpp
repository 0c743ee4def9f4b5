#include "rulebook/functions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "rulebook/quantities.h"
#include "search/demangle.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail {

using Arguments = std::span<const MaybeValue>;

struct Function {
  std::size_t arity;  // 0 for any.
  MaybeValue (*apply)(const Arguments&, const Scope&) = nullptr;
  bool takes_unknown = false;
  MaybeValue (*search)(const Pattern&, const std::string&) = nullptr;  // In place of `apply`, if it takes a pattern.
};

namespace {

using namespace std::string_view_literals;

Value truth(bool holds) {
  return holds ? Value{.text = "true", .trusted = true} : Value{.text = "false", .trusted = true};
}

MaybeValue number(std::optional<double> value) {
  if (!value || !std::isfinite(*value)) return std::nullopt;
  return Value{.text = number_text(*value), .number = true, .trusted = true};
}

// Returns -1, 0 or 1. Returns nullopt if the values are not comparable, or if one is less precise than the literal it
// is compared with: cuDNN "8" against 8.9.
std::optional<int> compare(const Value& a, const Value& b) {
  if (a.number || b.number) {
    const auto x = to_number(a.text);
    const auto y = to_number(b.text);
    return x && y ? std::optional(*x < *y ? -1 : *x > *y ? 1 : 0) : std::nullopt;
  }
  const auto x = version_parts(a.text);
  const auto y = version_parts(b.text);
  if (x.empty() || y.empty()) return std::nullopt;
  const int order = compare_versions(x, y);
  const auto finer = [](const std::vector<long long>& literal, std::size_t known) {
    return literal.size() > known && std::any_of(literal.begin() + static_cast<long>(known), literal.end(),
                                                 [](long long part) { return part != 0; });
  };
  if (order == 0 && ((b.literal && finer(y, x.size())) || (a.literal && finer(x, y.size())))) return std::nullopt;
  return order;
}

MaybeValue equal(const Value& a, const Value& b) {
  static const Pattern version(R"(^-?\d+(?:\.\d+)*$)");
  const auto is_version = [](const std::string& text) {
    return !text.empty() && is_digit(text.back()) && version.matches(text);
  };
  if (!is_version(a.text) && !is_version(b.text)) return truth(a.text == b.text);
  if (version_parts(a.text).empty() || version_parts(b.text).empty()) return truth(false);
  const auto order = compare(a, b);
  return order ? MaybeValue(truth(*order == 0)) : std::nullopt;
}

MaybeValue negate(const MaybeValue& value) {
  return value ? MaybeValue(truth(value->text != "true"sv)) : std::nullopt;
}

// `or` is decided by one true argument, `and` by one false. Otherwise any unknown argument makes it unknown.
MaybeValue decide_by(const Arguments& arguments, bool decisive) {
  bool unknown = false;
  for (const MaybeValue& argument : arguments) {
    if (argument && (argument->text == "true"sv) == decisive) return truth(decisive);
    unknown = unknown || !argument;
  }
  return unknown ? std::nullopt : MaybeValue(truth(!decisive));
}

MaybeValue one_of(const Arguments& arguments, const Scope&) {
  bool unknown = false;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const MaybeValue same = equal(*arguments[0], *arguments[i]);
    if (same && same->text == "true"sv) return truth(true);
    unknown = unknown || !same;
  }
  return unknown ? std::nullopt : MaybeValue(truth(false));
}

template <typename Test>
MaybeValue ordered(const Arguments& arguments, const Scope&) {
  const auto order = compare(*arguments[0], *arguments[1]);
  return order ? MaybeValue(truth(Test()(*order, 0))) : std::nullopt;
}

template <typename Operation>
MaybeValue arithmetic(const Arguments& arguments, const Scope&) {
  const auto a = to_number(arguments[0]->text);
  const auto b = to_number(arguments[1]->text);
  return a && b ? number(Operation()(*a, *b)) : std::nullopt;
}

template <std::size_t Index>
MaybeValue version_part(const Arguments& arguments, const Scope&) {
  const auto parts = version_parts(arguments[0]->text);
  return parts.size() > Index ? MaybeValue(Value{.text = std::to_string(parts[Index]), .trusted = true}) : std::nullopt;
}

MaybeValue first_known(const Arguments& arguments, const Scope&) {
  const auto known =
      std::find_if(arguments.begin(), arguments.end(), [](const MaybeValue& value) { return value.has_value(); });
  return known == arguments.end() ? std::nullopt : *known;
}

MaybeValue look_up(const Arguments& arguments, const Scope& scope) {
  auto text = scope.look_up(arguments[0]->text, arguments[1]->text);
  return text ? MaybeValue(Value{.text = std::move(*text), .trusted = true}) : std::nullopt;
}

MaybeValue look_up_each(const Arguments& arguments, const Scope& scope) {
  std::vector<std::string> values;
  for (const std::string_view key : split(arguments[1]->text, ' ')) {
    auto value = scope.look_up(arguments[0]->text, key);
    if (value && std::ranges::count(values, *value) == 0) values.push_back(std::move(*value));
  }
  return values.empty() ? std::nullopt : MaybeValue(Value{.text = join(values, " "), .trusted = true});
}

MaybeValue fits(const Pattern& pattern, const std::string& text) {
  return truth(pattern.matches(text));
}

MaybeValue extract(const Pattern& pattern, const std::string& text) {
  const Match match = pattern.find(text);
  return match && !match[1].empty() ? MaybeValue(Value{std::string(match[1])}) : std::nullopt;
}

MaybeValue product(const Arguments& arguments, const Scope&) {
  static const Pattern digits(R"(\d+)");
  std::optional<double> result;
  for (Match match = digits.find(arguments[0]->text); match; match = digits.find(arguments[0]->text, match.end())) {
    result = result.value_or(1) * to_number(match[0]).value_or(1);
  }
  return number(result);
}

MaybeValue human(const Arguments& arguments, const Scope&) {
  const auto bytes = to_bytes(arguments[0]->text);
  return bytes ? MaybeValue(Value{.text = bytes_text(*bytes), .trusted = true}) : std::nullopt;
}

MaybeValue floor_of(const Arguments& arguments, const Scope&) {
  const auto value = to_number(arguments[0]->text);
  return value ? number(std::floor(*value)) : std::nullopt;
}

MaybeValue concatenate(const Arguments& arguments, const Scope&) {
  Value result{.trusted = true};
  for (const MaybeValue& argument : arguments) {
    result.text += argument->text;
    result.trusted = result.trusted && argument->trusted;
  }
  return result;
}

const std::map<std::string_view, Function>& functions() {
  using A = const Arguments&;
  using S = const Scope&;
  static const std::map<std::string_view, Function> all{
      {"or", {2, [](A a, S) { return decide_by(a, true); }, true}},
      {"and", {2, [](A a, S) { return decide_by(a, false); }, true}},
      {"not", {1, [](A a, S) { return negate(a[0]); }}},
      {"==", {2, [](A a, S) { return equal(*a[0], *a[1]); }}},
      {"!=", {2, [](A a, S) { return negate(equal(*a[0], *a[1])); }}},
      {"<", {2, ordered<std::less<>>}},
      {"<=", {2, ordered<std::less_equal<>>}},
      {">", {2, ordered<std::greater<>>}},
      {">=", {2, ordered<std::greater_equal<>>}},
      {"~", {.arity = 2, .search = fits}},
      {"in", {0, one_of}},
      {"+", {2, arithmetic<std::plus<>>}},
      {"-", {2, arithmetic<std::minus<>>}},
      {"*", {2, arithmetic<std::multiplies<>>}},
      {"/", {2, arithmetic<std::divides<>>}},
      {"known", {1, [](A a, S) { return MaybeValue(truth(a[0].has_value())); }, true}},
      {"holds", {1, [](A a, S) { return MaybeValue(truth(a[0] && a[0]->text == "true"sv)); }, true}},
      {"first", {0, first_known, true}},
      {"seen", {1, [](A a, S scope) { return MaybeValue(truth(scope.seen(a[0]->text))); }}},
      {"lookup", {2, look_up}},
      {"lookup_each", {2, look_up_each}},
      {"extract", {.arity = 2, .search = extract}},
      {"concat", {0, concatenate}},
      {"lower", {1, [](A a, S) { return MaybeValue(Value{lowered(a[0]->text)}); }}},
      {"demangle", {1, [](A a, S) { return MaybeValue(Value{demangle(a[0]->text)}); }}},
      {"major", {1, version_part<0>}},
      {"minor", {1, version_part<1>}},
      {"number", {1, [](A a, S) { return number(to_number(a[0]->text)); }}},
      {"floor", {1, floor_of}},
      {"product", {1, product}},
      {"size", {1, [](A a, S) { return number(to_bytes(a[0]->text)); }}},
      {"human", {1, human}},
  };
  return all;
}

}  // namespace

Term make_call(std::string_view name, std::vector<Term> arguments) {
  Term call{Term::Type::call, std::string(name), std::move(arguments)};
  const auto found = functions().find(name);
  if (found == functions().end()) {
    std::vector<std::string> names;
    for (const auto& entry : functions()) names.emplace_back(entry.first);
    throw SyntaxError(fmt::format("there is no function '{}'{}", call.text, suggestion(name, names)));
  }
  call.function = &found->second;
  const std::size_t arity = call.function->arity;
  if (arity != 0 && call.arguments.size() != arity)
    throw SyntaxError(call.text + "() takes " + counted(static_cast<std::int64_t>(arity), "argument"));
  if ((name == "seen" || name.starts_with("lookup")) && call.arguments[0].type != Term::Type::literal)
    throw SyntaxError(call.text + "() takes a quoted id as its first argument");
  if (call.function->search != nullptr) {
    const Term& source = call.arguments[1];
    if (source.type != Term::Type::literal) throw SyntaxError("the pattern of " + call.text + " must be quoted");
    call.pattern = Pattern(name == "extract" ? "(?:" + source.text + ")()" : source.text);  // Group 1 must exist.
  }
  return call;
}

MaybeValue call_function(const Term& call, Arguments arguments, const Scope& scope) {
  const Function& function = *call.function;
  const bool all_known =
      std::all_of(arguments.begin(), arguments.end(), [](const MaybeValue& value) { return value.has_value(); });
  if (!all_known && !function.takes_unknown) return std::nullopt;
  return call.pattern ? function.search(*call.pattern, arguments[0]->text) : function.apply(arguments, scope);
}

bool is_trusted(const Term& term) {
  if (term.type != Term::Type::call) return term.type == Term::Type::literal;
  if (term.text == "first" || term.text == "concat")
    return std::all_of(term.arguments.begin(), term.arguments.end(), is_trusted);
  return term.text != "extract" && term.text != "lower" && term.text != "demangle";
}

}  // namespace checkfail
