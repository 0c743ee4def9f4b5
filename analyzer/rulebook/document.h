#pragma once

#include <string>
#include <vector>

#include "rulebook/rule_files.h"

namespace checkfail {

// A TOML value with its source position. This type confines toml++, which is slow to compile, to one file.
struct Node {
  enum class Type { string, integer, boolean, array, table, other };

  Type type = Type::other;
  std::string key;  // In the table that holds it.
  std::string text;
  std::vector<Node> children;
  Place place;
  Place key_place;
};

// Returns the file's root table. For invalid TOML, returns an empty node and adds one problem.
Node parse_document(const RuleFile& file, int index, std::vector<Problem>& problems);

// Built-in rules are parsed when checkfail is built, since toml++ would take half of its startup time.
// The packed form never leaves the program that it is compiled into.
std::string pack_document(const Node& node);
Node unpack_document(std::string_view packed, int index);

}  // namespace checkfail
