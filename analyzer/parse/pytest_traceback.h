#pragma once

#include <vector>

#include "model/line.h"

// Prepares one test's traceback, as pytest prints it, for the parser. Other runners' lines stay as they are.

namespace checkfail {

// The default style lists each function's source, and then gives its place. Returns the same as `--tb=short` prints it:
// the place, the line that failed, and the error.
std::vector<Line> without_source_listings(std::vector<Line> traceback);

// `assert done.returncode == 0, done.stderr` puts another program's whole log into the error. Removes a message of many
// lines from before the assertion, and returns it as it was printed.
std::vector<Line> take_assertion_message(std::vector<Line>& traceback);

}  // namespace checkfail
