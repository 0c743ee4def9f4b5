#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/probe.h"
#include "rulebook/context.h"

namespace checkfail {

// Runs one probe. This is a diagnosis's only access to the machine.
using Prober = std::function<ProbeResult(const ProbeRequest&)>;

// Runs these probes and their prerequisites (`after`), each once. A probe whose precondition failed is skipped.
std::vector<ProbeResult> run_probes(const std::vector<std::string>& ids, const Context& context, const Prober& prober);

// The same probes, all skipped for one reason.
std::vector<ProbeResult> skip_probes(const std::vector<std::string>& ids, const Rulebook& book,
                                     const std::string& reason);

// What rules see under "probe.": each observation, and each probe's status as "ID.status".
Values observations_of(const std::vector<ProbeResult>& results);

// Whether an observation counts although it was not made where the crash was.
bool holds_anywhere(std::string_view observation, const Rulebook& book);

}  // namespace checkfail
