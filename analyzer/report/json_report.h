#pragma once

#include <string>
#include <string_view>

#include "model/diagnosis.h"

namespace checkfail {

// Schema 1, as described in docs/json.md. Always valid UTF-8.
std::string json_report(const Diagnosis& diagnosis);
std::string json_report(const ProbeReport& probes, const std::vector<Cause>& causes);  // Short, and redacted.

// Reads back what json_report() wrote for probes. Throws Error, which names the file as `name`.
ProbeReport read_probe_report(std::string_view text, const std::string& name);

}  // namespace checkfail
