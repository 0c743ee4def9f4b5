#pragma once

#include <optional>
#include <string>

#include "diagnose/diagnose.h"

namespace checkfail {

// The probe report that the text holds, if any. A damaged one becomes a warning.
std::optional<ProbeReport> pasted_probes(Findings& findings);

// Diagnoses a crash from its text and the probe report pasted into it. It runs no probe.
Diagnosis review(const Rulebook& book, Findings& findings);

}  // namespace checkfail
