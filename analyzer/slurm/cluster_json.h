#pragma once

#include <string>
#include <string_view>

#include "slurm/comparison.h"
#include "slurm/job_site.h"

// Schema 1, as documented in docs/json.md.

namespace checkfail {

// A probe report on one line. For a node without results it also has `state` and `detail`.
std::string node_line(const NodeReport& node);

// Parses such a line. Throws Error, which refers to the text as `name`, if it is not a valid report.
NodeReport read_node_line(std::string_view text, const std::string& name);

std::string json_report(const Comparison& comparison);

// Returns the usual JSON report of the diagnosis, with a `job` field added.
std::string json_report(const Diagnosis& diagnosis, const JobReport& job);

}  // namespace checkfail
