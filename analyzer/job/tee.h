#pragma once

#include <functional>

namespace checkfail {

// Copies standard input to standard output, immediately and unchanged, until EOF. `analyse` runs in a child process
// with a copy as its standard input; the copying never waits for it and continues if it fails. Signals are left to the
// job. A second Ctrl-C prints the report immediately, and leaves the copying to a child. Returns the exit status of
// `analyse`, or 2 if it did not finish or output was lost. Call it before any thread is started.
int with_tee(const std::function<int()>& analyse);

}  // namespace checkfail
