#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/diagnosis.h"
#include "model/findings.h"
#include "rulebook/rules.h"

namespace checkfail {

// Failed tests with one cause.
struct TestGroup {
  std::vector<std::string> tests;      // Empty for a failure of the log that is no test's.
  std::unique_ptr<Findings> findings;  // Those of the first test, as if it were a log of its own.
  std::optional<Frame> user_frame;     // The last line of the user's code in that test's traceback.
};

// The largest group first. There is at least one if the findings have a test failure.
std::vector<TestGroup> group_tests(const Rulebook& book, const Findings& findings);

}  // namespace checkfail
