#pragma once

#include <string>
#include <string_view>

#include "collect/collector.h"
#include "model/diagnosis.h"

namespace checkfail::test {

const Rulebook& built_in_rules();
const Matcher& built_in_matcher();

// With the built-in rules.
Findings read_log(std::string_view log, Reading reading = Reading::automatic);
Diagnosis diagnose(std::string_view log, Reading reading = Reading::automatic);

// The origin of a log; throws if it has none.
Event origin_of(std::string_view log);

// With only these rules, which follow "format = 1", and the built-in ones for ordinary lines.
// Throws if they do not load.
Rulebook rules_from(const std::string& toml);
Diagnosis diagnose_with(const Rulebook& book, std::string_view log, const ProbeReport& probes = {});

// What a healthy multi-rank training job prints.
std::string routine_output(std::size_t bytes, unsigned seed);

}  // namespace checkfail::test
