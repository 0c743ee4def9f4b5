#pragma once

#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "search/pattern.h"

namespace checkfail {

struct Value {
  std::string text;      // A boolean is "true" or "false".
  bool number = false;   // The result of arithmetic: compared as a number, not as a version.
  bool trusted = false;  // Written in a rule, or a number: it holds no text from a log.
  bool literal = false;
};

// nullopt means unknown.
using MaybeValue = std::optional<Value>;

// What the names in an expression mean.
class Scope {
 public:
  virtual ~Scope() = default;
  virtual std::optional<std::string> get(std::string_view name) const = 0;
  virtual std::optional<std::string> look_up(std::string_view table, std::string_view key) const = 0;
  virtual bool seen(std::string_view signature_glob) const = 0;
};

struct SyntaxError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Function;

// A parsed expression is a tree of these.
struct Term {
  enum class Type { literal, name, call };

  Type type = Type::literal;
  std::string text;  // The literal, the name, or the function or operator.
  std::vector<Term> arguments;
  const Function* function = nullptr;  // The function, for a call.
  std::optional<Pattern> pattern;      // A call's last argument, if that is a pattern.
};

// The text of each [[condition]], by its id. is("id") stands for that text in parentheses.
using NamedConditions = std::map<std::string, std::string, std::less<>>;

// A condition or a computed value, in the grammar of docs/rules.md.
class Expression {
 public:
  // A default-constructed expression is absent: its value is unknown, and allows() returns true.
  Expression() = default;
  explicit Expression(std::string_view source, const NamedConditions& named = {});  // Throws SyntaxError.

  // For a source that is known to be valid. It is parsed on first use, which for most rules never comes.
  static Expression deferred(std::string_view source, std::shared_ptr<const NamedConditions> named);

  explicit operator bool() const { return tree_ != nullptr; }
  const Term& root() const;
  const std::string& source() const { return source_; }

  // The names that it reads, through named conditions too.
  std::vector<std::string> names() const;
  bool reads(std::string_view prefix) const;  // Whether any of them has this prefix.

  MaybeValue value(const Scope& scope) const;
  bool is_true(const Scope& scope) const;
  bool allows(const Scope& scope) const { return !tree_ || is_true(scope); }

 private:
  struct Tree;

  std::string source_;
  std::shared_ptr<Tree> tree_;
};

}  // namespace checkfail
