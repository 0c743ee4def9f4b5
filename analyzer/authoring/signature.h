#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace checkfail::draft {

// A signature that lacks only its cause.
struct DraftSignature {
  std::string id;
  std::vector<std::string> comments;
  std::string message;  // Patterns; either may be empty.
  std::string frame;
  bool events_only = true;
  std::vector<std::string> matches;
  std::vector<std::string> ignores;
};

// The signature as a part of a rule file.
std::string to_toml(const DraftSignature& signature, std::string_view cause);

// What a rule file begins with.
std::string file_opening();

}  // namespace checkfail::draft
