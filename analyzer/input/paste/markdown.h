#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace checkfail {

// Removes the `> ` of quoted text, at any depth, and a terminal pane's border.
std::string_view strip_quoting(std::string_view line);

struct Unfenced {
  std::string_view text;
  bool fence_before = false;
  bool fence_after = false;
};

// Separates a line from a code fence that begins or ends it. The fence's language is not part of the text.
Unfenced split_fences(std::string_view line);

// Undoes what Markdown does to pasted output: headings, bullets, emphasis, code spans, escaped markers, links.
// Returns std::nullopt for a line that shows no sign of them.
std::optional<std::string> strip_markup(std::string_view line);

// Removes an issue template's <!-- comments -->, which a reader of the issue does not see.
class CommentRemover {
 public:
  // Returns the line without them, or std::nullopt if it has none.
  std::optional<std::string> remove_from(std::string_view line, std::int64_t number);

 private:
  std::int64_t opened_ = 0;  // The line on which an unclosed comment began.
};

}  // namespace checkfail
