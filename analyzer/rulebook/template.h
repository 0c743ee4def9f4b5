#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rulebook/expression.h"

namespace checkfail {

// Text with expressions in braces. "{{" and "}}" are literal braces.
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

  // Returns the filled-in text, or nullopt if a placeholder is unknown: an incomplete sentence is better omitted.
  std::optional<std::string> fill(const Scope& scope) const;

  // The same for a shell command. Values from a log are quoted, and one that looks like an option,
  // is very long or holds a control character counts as unknown.
  std::optional<std::string> fill_command(const Scope& scope) const;

  // The same with values unchanged. One that contains a control character counts as unknown.
  std::optional<std::string> fill_verbatim(const Scope& scope) const;

  // Returns the text with each placeholder as <its first name>, for showing a rule without a crash.
  std::string sketch() const;

 private:
  std::string source_;
  std::vector<Part> parts_;
};

}  // namespace checkfail
