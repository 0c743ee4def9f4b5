#pragma once

#include <string>
#include <string_view>

#include "slurm/comparison.h"
#include "slurm/job_site.h"

// Schema 1, as docs/json.md gives it.

namespace checkfail {

// A probe report on one line. For a node without results it also has `state` and `detail`.
std::string node_line(const NodeReport& node);

// Throws Error, which names the text as `name`.
NodeReport read_node_line(std::string_view text, const std::string& name);

std::string json_report(const Comparison& comparison);

// The diagnosis's own report, with `job`.
std::string json_report(const Diagnosis& diagnosis, const JobReport& job);

}  // namespace checkfail
