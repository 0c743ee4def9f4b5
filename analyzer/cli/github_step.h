#pragma once

#include "model/diagnosis.h"

namespace checkfail {

// `--format github`: prints the report and its annotations, and adds to the step's summary and outputs where the
// runner's variables name their files. Throws Error if one cannot be written.
void report_to_github(const Diagnosis& diagnosis);

}  // namespace checkfail
