#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "parse/test_output.h"

// Splits CTest's console output by test.
//
//   2: Test command: /build/conv_test          with --verbose, a test's lines begin with its number
//   2/9 Test #2: conv ....***Failed  0.2 sec   with --output-on-failure, they follow its result
//   89% tests passed, 1 tests failed out of 9  the session has finished
//   The following tests FAILED:
//     2 - conv (Failed)                        all that a paste may have

namespace checkfail {

class CTestOutput {
 public:
  static constexpr std::array triggers{"***Failed",  "***Exception",   "***Timeout",
                                       "***Not Run", "Test command: ", "The following tests FAILED"};

  explicit CTestOutput(TestListener& listener) : listener_(listener) {}

  // Returns whether the line is part of a session. Lines may be left out while awake() is false.
  bool read(const Line& line);
  bool awake() const { return part_ != Part::outside; }

  // Reports the failed tests of a session that was cut off, and returns the lines that tests printed.
  std::vector<TestSpan> finish();

 private:
  enum class Part { outside, running, totals, failed_list };

  struct Test {
    std::string name;
    std::string verdict;    // Empty until it has failed.
    std::int64_t line = 0;  // Of the verdict.
    std::deque<Line> output;
  };

  bool read_result(const Line& line);
  bool read_closing(const Line& line);
  void read_output(const Line& line);
  void forget(std::int64_t number);
  void report(const Test& test);
  void end_session();

  TestListener& listener_;
  std::map<std::int64_t, Test> tests_;  // By number. A test that is repeated can still pass, so they wait for the end.
  std::vector<TestSpan> spans_;
  Part part_ = Part::outside;
  TestSpan session_;           // As far as its tests have ended.
  std::int64_t printing_ = 0;  // The test whose output follows its result.
  std::int64_t totals_line_ = 0;
  std::size_t kept_bytes_ = 0;
  bool verbose_ = false;
};

}  // namespace checkfail
