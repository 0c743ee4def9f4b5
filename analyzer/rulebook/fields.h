#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "rulebook/document.h"
#include "rulebook/rules.h"

namespace checkfail {

enum class Kind { cause, signature, probe, framework, table, precondition, name };

// A rule's use of an id or a name, to be checked once every file is loaded.
struct Use {
  Kind kind;
  std::string id;
  Place place;
  int signature = -1;  // For a name: the signature whose captures it may mean; -1 for any.
  bool glob = false;
};

// What is gathered while files load.
struct Loading {
  void note(Use use) {
    if (checks_uses) uses.push_back(std::move(use));
  }

  std::vector<Problem> problems;
  std::vector<Use> uses;
  bool checks_uses = false;  // Set whenever compile_patterns is.
  bool compile_patterns = false;
  const RuleFile* file = nullptr;                              // The one being read.
  NamedConditions conditions;                                  // Of all the files.
  std::shared_ptr<const NamedConditions> deferred_conditions;  // The same, if expressions need not be checked.
  int signature = -1;                                          // The one being read.
};

// Reads the keys of one TOML table. A wrong or missing value is recorded as a problem and read as empty.
class Fields {
 public:
  // Calls `read`, and then reports the keys that it did not ask for.
  static void of(const Node& table, Loading& loading, const std::function<void(Fields&)>& read);

  const Place& place() const { return table_.place; }
  Loading& loading() const { return loading_; }
  void problem(const Place& place, std::string text) const { loading_.problems.push_back({place, std::move(text)}); }

  const Node* find(std::string_view key);
  void require(std::initializer_list<std::string_view> keys);

  std::string text(std::string_view key);
  bool flag(std::string_view key);
  std::optional<std::size_t> choice(std::string_view key, const std::vector<std::string>& words);
  std::string id(std::string_view key);

  // A single value is accepted as a list of one.
  std::vector<const Node*> list(std::string_view key);
  std::vector<std::string> texts(std::string_view key);
  std::vector<std::string> references(std::string_view key, Kind kind, bool globs = false);
  std::string reference(std::string_view key, Kind kind);
  void tables(std::string_view key, const std::function<void(Fields&)>& read);
  std::vector<const Node*> entries(std::string_view key);  // Of a table of strings.

  Expression expression(std::string_view key);
  Template sentence(std::string_view key);
  std::optional<Pattern> pattern(std::string_view key);

  std::string text_of(const Node& node) const;
  Expression expression_of(const Node& node) const;
  Template template_of(const std::string& source, const Place& place) const;
  Pattern pattern_of(const Node& node) const;

 private:
  Fields(const Node& table, Loading& loading) : table_(table), loading_(loading) {}
  void note_uses(const Term& term, const Place& place) const;

  const Node& table_;
  Loading& loading_;
  std::vector<std::string_view> asked_;
};

}  // namespace checkfail
