#pragma once

#include <string_view>
#include <vector>

#include "diagnose/judgement.h"
#include "model/findings.h"

namespace checkfail {

// For each event, how the log shows that the run survived it; empty where it does not.
std::vector<std::string_view> find_survivals(const std::vector<Judgement>& judged, const Findings& findings);

}  // namespace checkfail
