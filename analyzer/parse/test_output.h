#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/findings.h"
#include "model/line.h"

// Splits the output of pytest and unittest by test.
//
//   = test session starts =                  a session begins
//   = FAILURES =
//   ___ TestNet.test_fit ___                 begin("TestNet.test_fit")
//   E   RuntimeError: ...                    line()
//   --- Captured stderr call ---             output()
//   = short test summary info =              end()
//   FAILED a.py::TestNet::test_fit - Run...  summary(), which has the test's whole name
//   = 1 failed, 2 passed in 0.1s =           the session has finished

namespace checkfail {

struct TestSummary {
  std::string test;
  std::string heading;  // What begin() called the same test.
  std::string message;  // Empty or cut short in a narrow terminal.
  std::int64_t line = 0;
};

class TestListener {
 public:
  virtual ~TestListener() = default;
  virtual void begin(const std::string& heading, std::int64_t number) = 0;  // It ends the test before it.
  virtual void line(const Line& line) = 0;
  virtual void output() = 0;  // The lines that follow are what the test printed, and not its traceback.
  virtual void end() = 0;
  virtual void summary(const TestSummary& summary) = 0;
};

class TestOutput {
 public:
  static constexpr std::array triggers{"= test session starts =",
                                       "= short test summary info =",
                                       "= XFAILURES =",
                                       "= XPASSES =",
                                       "= PASSES =",
                                       "= RERUNS =",
                                       " passed",
                                       "FAIL: ",
                                       "FAIL [",
                                       "FAILED ",
                                       "UNEXPECTED SUCCESS",
                                       "___ test",
                                       "___ Test",
                                       " test in ",
                                       " tests in "};

  explicit TestOutput(TestListener& listener) : listener_(listener) {}

  // Returns true for the output of a test that passed or failed as expected, which is not to be read at all.
  // Lines may be left out while awake() is false.
  bool take(const Line& line);
  bool awake() const { return part_ != Part::running; }

  // Whether the latest line is from a test runner. They all start up alike, so that shows no rerun.
  bool in_session() const { return start_ > 0 || awake(); }

  bool any_failed() const { return any_failed_; }

  // Ends the last test, and returns the lines that the tests printed.
  std::vector<TestSpan> finish();

 private:
  enum class Part { running, reports, traceback, output, unittest_heading, unittest_result, summary, ignored };

  bool in_test() const { return part_ == Part::traceback || part_ == Part::output || part_ == Part::unittest_heading; }
  bool read_banner(const Line& line);
  bool read_heading(const Line& line);
  bool read_summary(const Line& line);
  bool read_unittest(const Line& line);
  void begin_test(const std::string& heading, std::int64_t number, Part part);
  void enter(Part part);
  void end_session(std::int64_t last, bool finished, bool failed);

  TestListener& listener_;
  std::vector<TestSpan> spans_;
  Part part_ = Part::running;
  std::int64_t start_ = 0;       // Of the session, if the runner printed it.
  std::int64_t earliest_ = 1;    // Where it can have begun otherwise.
  std::int64_t first_test_ = 0;  // The heading of its first failed test.
  std::int64_t summary_ = 0;     // Its first summary line.
  std::int64_t last_ = 0;
  int inner_sessions_ = 0;  // Those that a test itself ran.
  bool after_rule_ = false;
  bool unittest_ = false;
  bool aborted_ = false;
  bool any_failed_ = false;
};

}  // namespace checkfail
