#include "input/paste/rich_boxes.h"

#include <fmt/format.h>

#include "search/pattern.h"

namespace checkfail {

std::optional<std::string> join_boxed_frame(std::string_view first, std::string_view next) {
  if (!first.starts_with("│ ") || !next.starts_with("│ ")) return std::nullopt;
  static const Pattern path(R"(^│ ((?:/|[A-Za-z]:\\).{0,1000}?)( +)│\s*$)");
  static const Pattern complete(R"(:\d+ in \S)");
  static const Pattern rest(R"(^│ (\S.*?)( +│)\s*$)");
  const Match head = path.find(first);
  const Match tail = head && !complete.matches(head[1]) ? rest.find(next) : Match();
  if (!tail) return std::nullopt;
  // A word is cut only where it fills the box.
  const bool cut = head[2].size() == 1 && !head[1].ends_with(" in") && !tail[1].starts_with("in ") && tail[1] != "in";
  return fmt::format("│ {}{}{}{}", head[1], cut ? "" : " ", tail[1], tail[2]);
}

}  // namespace checkfail
