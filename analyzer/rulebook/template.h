#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rulebook/expression.h"

namespace checkfail {

// Text with expressions in braces. "{{" and "}}" are plain braces.
class Template {
 public:
  struct Part {
    std::string text;
    Expression placeholder;  // Follows the text; absent in the last part.
  };

  Template() = default;
  explicit Template(std::string_view source, const NamedConditions& named = {});  // Throws SyntaxError.

  bool empty() const { return source_.empty(); }
  const std::string& source() const { return source_; }
  const std::vector<Part>& parts() const { return parts_; }

  // Nothing if a placeholder is unknown: a sentence with a hole in it is better left unsaid.
  std::optional<std::string> fill(const Scope& scope) const;

  // The same for a shell command. Values from a log are quoted, and one that could pass for an option,
  // is very long or holds a control character counts as unknown.
  std::optional<std::string> fill_command(const Scope& scope) const;

  // With each value just as it is. One that holds a control character counts as unknown.
  std::optional<std::string> fill_verbatim(const Scope& scope) const;

  // For reading a rule without a crash: each placeholder as <its first name>.
  std::string sketch() const;

 private:
  std::string source_;
  std::vector<Part> parts_;
};

}  // namespace checkfail
