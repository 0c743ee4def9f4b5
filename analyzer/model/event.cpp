#include "model/event.h"

#include <array>

namespace checkfail {

std::string_view name_of(Severity severity) {
  constexpr std::array names{"none", "info", "warning", "error", "fatal"};
  return names.at(static_cast<std::size_t>(severity));
}

std::string_view name_of(OwnerKind kind) {
  constexpr std::array names{"debugger",         "generated",   "plugin",  "package",
                             "standard-library", "application", "project", "unknown"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(EventKind kind) {
  constexpr std::array names{"check", "fatal", "exception", "error", "notice", "stack", "line", "stall"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string first_line(const Event& event) {
  std::string result;
  std::string_view rest = event.message;
  while (!rest.empty()) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    const std::size_t first = line.find_first_not_of(" \t");
    if (first == std::string_view::npos) continue;
    if (!result.empty()) result += ' ';
    result += line.substr(first, line.find_last_not_of(" \t") + 1 - first);
    const bool introduces = result.back() == ':' || line.starts_with("terminate called");
    if (!introduces) break;
  }
  return result;
}

}  // namespace checkfail
