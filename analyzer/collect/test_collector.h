#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/findings.h"
#include "parse/test_output.h"
#include "rulebook/matcher.h"

namespace checkfail {

// Parses what a test runner says of each failed test apart from the rest of the log, and merges tests that fail alike.
class TestCollector : public TestListener {
 public:
  explicit TestCollector(const Matcher& matcher) : matcher_(matcher) {}

  void begin_file(const std::string& name);
  void begin(const std::string& heading, std::int64_t number) override;
  void line(const Line& line) override;
  void output() override;
  void end() override;
  void summary(const TestSummary& summary) override;

  // The error of the test that was just begun, for use if its traceback shows none.
  void set_message(const std::string& message);

  // Forgets this file's tests before that line, which a later run made good.
  void forget_before(std::int64_t number);

  bool any_in_file() const { return tests_.size() > first_of_file_; }

  // Sets the findings' test failures. Their events must be complete.
  void finish(Findings& findings);

 private:
  struct Test {
    std::string name;
    std::int64_t line = 0;
    std::size_t failure = 0;
  };

  struct Open {
    std::string name;
    std::int64_t line = 0;
    std::string message;
    std::vector<Line> start;  // Of the traceback. Its middle is left out if it is very long.
    std::deque<Line> rest;
    std::deque<Line> output;
    bool in_output = false;
  };

  std::vector<Event> parse(const std::vector<Line>& lines) const;
  void ignore_expected_text(Event& event) const;
  Event stated_error(std::string_view message, std::int64_t number) const;
  void add(const std::string& name, std::int64_t number, TestFailure failure);

  const Matcher& matcher_;
  std::string file_;
  std::optional<Open> open_;
  std::vector<Test> tests_;
  std::size_t first_of_file_ = 0;
  std::multimap<std::string, std::size_t> by_heading_;  // This file's tests that no summary line has named yet.
  std::vector<TestFailure> failures_;
  std::map<std::string, std::size_t> by_key_;
  std::size_t kept_bytes_ = 0;
  std::int64_t left_out_ = 0;
};

}  // namespace checkfail
