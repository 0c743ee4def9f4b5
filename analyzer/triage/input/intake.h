#pragma once

#include "triage/input/listing.h"
#include "triage/input/submission.h"

namespace checkfail::triage {

// Hands over each report in an input: the file itself, an archive's members and jobs, or an export's issues.
// What cannot be read becomes a complaint, and what was read before it stands.
void take_in(const Input& input, const Receiver& receiver);

// Has the system begin to read an input that will be taken in soon, so that no core waits for the disk then.
void read_ahead(const Input& input);

}  // namespace checkfail::triage
