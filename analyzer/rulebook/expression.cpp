#include "rulebook/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <span>
#include <utility>

#include "rulebook/functions.h"
#include "text/strings.h"

namespace checkfail {
namespace {

using namespace std::string_view_literals;

// Lowest precedence first. `not` binds between `and` and the comparisons.
const std::array<std::vector<std::string_view>, 5> operators{{
    {"or"},
    {"and"},
    {"==", "!=", "<=", ">=", "<", ">", "~", "in"},
    {"+", "-"},
    {"*", "/"},
}};
constexpr std::size_t comparison_level = 2;

class TermParser {
 public:
  TermParser(std::string_view source, const NamedConditions& named) : rest_(source), named_(named) {}

  Term whole() {
    Term term = binary(0);
    if (!trim(rest_).empty()) fail("an operator");
    return term;
  }

 private:
  [[noreturn]] void fail(const std::string& wanted) const {
    const std::string_view found = trim(rest_).substr(0, 20);
    throw SyntaxError("expected " + wanted + (found.empty() ? " at the end" : " at '" + std::string(found) + "'"));
  }

  bool take(std::string_view token) {
    rest_ = trim(rest_);
    const bool cuts_word = is_letter(token[0]) && rest_.size() > token.size() && is_word(rest_[token.size()]);
    if (!rest_.starts_with(token) || cuts_word) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void deepen() {
    constexpr int max_terms = 400;
    if (++terms_ > max_terms) throw SyntaxError("it is too long; split it, or use a table");
  }

  Term binary(std::size_t level) {
    if (level == operators.size()) return operand();
    if (level == comparison_level) {
      deepen();
      if (take("not")) return make_call("not", only(binary(level)));
    }
    Term left = binary(level + 1);
    for (bool more = true; more;) {
      more = false;
      for (const std::string_view token : operators.at(level)) {
        if (!take(token)) continue;
        deepen();
        std::vector<Term> arguments = only(std::move(left));
        if (token != "in") {
          arguments.push_back(binary(level + 1));
        } else if (take("[")) {
          list(arguments, "]");
        } else {
          fail("a list in [ ]");
        }
        left = make_call(token, std::move(arguments));
        more = level != comparison_level;
        break;
      }
    }
    return left;
  }

  void list(std::vector<Term>& arguments, std::string_view end) {
    do {
      arguments.push_back(binary(0));
    } while (take(","));
    if (!take(end)) fail("'" + std::string(end) + "'");
  }

  // An initializer list would copy the whole tree.
  static std::vector<Term> only(Term term) {
    std::vector<Term> terms;
    terms.reserve(2);
    terms.push_back(std::move(term));
    return terms;
  }

  Term operand() {
    if (take("(")) {
      Term inside = binary(0);
      if (!take(")")) fail("')'");
      return inside;
    }
    if (rest_.starts_with('"') || rest_.starts_with('\'')) {
      const std::size_t end = rest_.find(rest_[0], 1);
      if (end == std::string_view::npos) fail("a closing quote");
      Term term{Term::Type::literal, std::string(rest_.substr(1, end - 1))};
      rest_.remove_prefix(end + 1);
      return term;
    }
    const bool negative = rest_.size() > 1 && rest_[0] == '-' && is_digit(rest_[1]);
    std::size_t length = negative ? 1 : 0;
    while (length < rest_.size() && (is_word(rest_[length]) || rest_[length] == '.')) ++length;
    if (length == 0) fail("a name, a number or a quoted string");
    const std::string word(rest_.substr(0, length));
    rest_.remove_prefix(length);
    if (word.starts_with("0x")) return {Term::Type::literal, std::to_string(to_integer(word).value_or(0))};
    if (negative || is_digit(word[0]) || word == "true" || word == "false") return {Term::Type::literal, word};
    if (!take("(")) return {Term::Type::name, word};
    std::vector<Term> arguments;
    list(arguments, ")");
    return word == "is" ? named_condition(arguments) : make_call(word, std::move(arguments));
  }

  // It is parsed in place, so it counts towards the limit on terms.
  Term named_condition(const std::vector<Term>& arguments) {
    if (arguments.size() != 1 || arguments[0].type != Term::Type::literal)
      throw SyntaxError("is() takes one quoted id");
    const std::string& id = arguments[0].text;
    const auto found = named_.find(id);
    if (found == named_.end()) {
      std::vector<std::string> ids;
      for (const auto& entry : named_) ids.push_back(entry.first);
      throw SyntaxError(fmt::format("there is no condition '{}'{}", id, suggestion(id, ids)));
    }
    if (std::ranges::count(expanding_, id) > 0) throw SyntaxError("the condition '" + id + "' uses itself");
    expanding_.push_back(id);
    const std::string_view after = std::exchange(rest_, found->second);
    Term term = whole();
    rest_ = after;
    expanding_.pop_back();
    return term;
  }

  std::string_view rest_;
  const NamedConditions& named_;
  std::vector<std::string> expanding_;
  int terms_ = 0;
};

bool is_settled(const Term& call, const MaybeValue& first) {
  if (call.pattern) return true;
  return first &&
         ((call.text == "or"sv && first->text == "true"sv) || (call.text == "and"sv && first->text == "false"sv));
}

MaybeValue evaluate(const Term& term, const Scope& scope) {
  if (term.type == Term::Type::literal) return Value{.text = term.text, .trusted = true, .literal = true};
  if (term.type == Term::Type::name) {
    auto text = scope.get(term.text);
    return text ? MaybeValue(Value{std::move(*text)}) : std::nullopt;
  }
  if (term.arguments.size() > 2) {
    std::vector<MaybeValue> arguments;
    arguments.reserve(term.arguments.size());
    for (const Term& argument : term.arguments) arguments.push_back(evaluate(argument, scope));
    return call_function(term, arguments, scope);
  }
  // Nearly all calls have one or two arguments, and the first often decides the result.
  std::array<MaybeValue, 2> arguments{evaluate(term.arguments[0], scope)};
  const bool second = term.arguments.size() == 2 && !is_settled(term, arguments[0]);
  if (second) arguments[1] = evaluate(term.arguments[1], scope);
  return call_function(term, std::span(arguments).first(second ? 2 : 1), scope);
}

// Most callers need only "true or not", so `and` can stop at an unknown operand.
bool holds(const Term& term, const Scope& scope) {
  const auto part_holds = [&](const Term& part) { return holds(part, scope); };
  if (term.type == Term::Type::call && term.text == "and"sv) return std::ranges::all_of(term.arguments, part_holds);
  if (term.type == Term::Type::call && term.text == "or"sv) return std::ranges::any_of(term.arguments, part_holds);
  const MaybeValue result = evaluate(term, scope);
  return result && result->text == "true"sv;
}

void add_names(const Term& term, std::vector<std::string>& names) {
  if (term.type == Term::Type::name) names.push_back(term.text);
  for (const Term& argument : term.arguments) add_names(argument, names);
}

}  // namespace

struct Expression::Tree {
  std::shared_ptr<const NamedConditions> named;  // Only if parsing was deferred.
  std::once_flag parsed;
  Term root;
};

Expression::Expression(std::string_view source, const NamedConditions& named)
    : source_(source), tree_(std::make_shared<Tree>()) {
  tree_->root = TermParser(source, named).whole();
}

Expression Expression::deferred(std::string_view source, std::shared_ptr<const NamedConditions> named) {
  Expression expression;
  expression.source_ = source;
  expression.tree_ = std::make_shared<Tree>();
  expression.tree_->named = std::move(named);
  return expression;
}

const Term& Expression::root() const {
  if (tree_->named) std::call_once(tree_->parsed, [&] { tree_->root = TermParser(source_, *tree_->named).whole(); });
  return tree_->root;
}

std::vector<std::string> Expression::names() const {
  std::vector<std::string> all;
  if (tree_) add_names(root(), all);
  return all;
}

bool Expression::reads(std::string_view prefix) const {
  return std::ranges::any_of(names(), [&](const std::string& name) { return name.starts_with(prefix); });
}

MaybeValue Expression::value(const Scope& scope) const {
  return tree_ ? evaluate(root(), scope) : std::nullopt;
}

bool Expression::is_true(const Scope& scope) const {
  return tree_ && holds(root(), scope);
}

}  // namespace checkfail
