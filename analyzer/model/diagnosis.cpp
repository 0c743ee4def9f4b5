#include "model/diagnosis.h"

#include <array>

namespace checkfail {

std::string_view name_of(Outcome outcome) {
  constexpr std::array names{"diagnosed", "unrecognized", "no-failure"};
  return names.at(static_cast<std::size_t>(outcome));
}

std::string_view name_of(Ending ending) {
  constexpr std::array names{"success", "stopped", "crashed", "stalled", "cut-off"};
  return names.at(static_cast<std::size_t>(ending));
}

std::string_view name_of(Confidence confidence) {
  constexpr std::array names{"confirmed", "likely", "possible", "ruled-out"};
  return names.at(static_cast<std::size_t>(confidence));
}

std::string_view name_of(Relation relation) {
  constexpr std::array names{"consequence", "other-failure", "survived", "clue", "harmless"};
  return names.at(static_cast<std::size_t>(relation));
}

}  // namespace checkfail
