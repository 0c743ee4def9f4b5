#pragma once

#include <string>

#include "report/page.h"
#include "slurm/comparison.h"
#include "slurm/job_site.h"

namespace checkfail {

// "node07 differs: driver 535.54, the other 63 have 550.90".
std::string describe(const Difference& difference);

std::string text_report(const Comparison& comparison, Terminal terminal);

// The part that follows the log's own diagnosis.
std::string text_report(const JobReport& job, const Diagnosis& diagnosis, Terminal terminal);

// Returns such a report as a Markdown code block, so that mentions, links and HTML in it are inert.
std::string as_code_block(const std::string& text);

}  // namespace checkfail
