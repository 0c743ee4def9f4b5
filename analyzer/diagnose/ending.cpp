#include "diagnose/ending.h"

#include <algorithm>

namespace checkfail {

Ending ending_of(const Judgement* origin, const Findings& findings) {
  // A run whose loss diverged can still go on to its end.
  if (origin != nullptr && (!origin->event->diverged || findings.failed)) return origin->ending;
  const auto closes_with = [&](LineKind kind) {
    return std::ranges::any_of(findings.files, [&](const InputFile& file) { return file.closing == kind; });
  };
  if (closes_with(LineKind::shutdown)) return Ending::stopped;
  return closes_with(LineKind::finish) || closes_with(LineKind::footer) ? Ending::success : Ending::cut_off;
}

}  // namespace checkfail
