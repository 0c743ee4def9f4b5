#pragma once

#include "triage/input/listing.h"
#include "triage/input/submission.h"

namespace checkfail::triage {

// Submits each report in an input: the file itself, an archive's members and jobs, or an export's issues. Read errors
// go to `receiver.complain`, and reports read before an error are kept.
void take_in(const Input& input, const Receiver& receiver);

// Asks the OS to prefetch an input that will be read soon, so that no core waits for the disk then.
void read_ahead(const Input& input);

}  // namespace checkfail::triage
