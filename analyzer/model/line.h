#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace checkfail {

// The kinds of ordinary line that rules/lines.toml describes.
enum class LineKind {
  progress,
  finish,
  recovery,
  prose,
  prompt,
  source_code,
  start,
  shutdown,
  footer,
  failure,
  quoted,
  other_tool,
  diverged,
  finite,
  advice,
  subtests_failed,
  comparison,
  warning,
  complaint,
  whole_message,
  quotes_output,
  exit
};

// A line as its program printed it, with prefixes and escaping removed. One input line can produce several.
struct Line {
  std::string text;
  std::int64_t number = 0;  // In the input, from 1.
  std::string stream;       // Identifies the output stream; empty when no prefix names one.
  std::optional<int> rank;
  std::string host;
  std::int64_t passage = 0;  // How many fences came before it.
  bool fence = false;        // A Markdown fence: pasted output begins or ends here. Has no text.
  bool quoted = false;       // It began with a `>`: Markdown's quotation, or pytest's pointer to a line.
};

}  // namespace checkfail
