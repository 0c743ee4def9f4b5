#pragma once

#include <string>

#include "model/diagnosis.h"

namespace checkfail {

// For an issue or a chat. It is redacted, and log text stays text: see report/markdown.h.
std::string markdown_report(const Diagnosis& diagnosis);
std::string markdown_report(const ProbeReport& probes, const std::vector<Cause>& causes);

// Returns the supporting detail, for a caller that has already shown the origin and the first `causes_told` causes.
std::string markdown_background(const Diagnosis& diagnosis, std::size_t causes_told);

}  // namespace checkfail
