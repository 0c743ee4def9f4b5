#include "search/hosts.h"

#include "search/pattern.h"

namespace checkfail {

bool can_be_host(std::string_view text) {
  static const Pattern name(R"(^[A-Za-z0-9][\w:-]*(?:\.[\w-]+)*\.?$)");
  // Only after a single word: "py", "cc" and "rs" also end domain names.
  static const Pattern source_file(R"(^[\w-]+\.(?:pyx?|c|cc|cpp|cxx|cuh?|h|hpp|go|rs|[jt]s|java|scala|lua|sh)$)");
  return !text.empty() && name.matches(text) && !source_file.matches(text);
}

}  // namespace checkfail
