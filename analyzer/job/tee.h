#pragma once

#include <functional>

namespace checkfail {

// Copies standard input to standard output, at once and unchanged, until the writer closes. `analyse` runs in a
// child process with a copy as its standard input; the copying never waits for it and goes on if it fails.
// Signals are left to the job. A second Ctrl-C brings the report at once, and leaves the copying to a child.
// Gives the exit status of `analyse`, or 2 if that did not finish or output was lost.
// Call it before any thread is started.
int with_tee(const std::function<int()>& analyse);

}  // namespace checkfail
