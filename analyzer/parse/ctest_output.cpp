#include "parse/ctest_output.h"

#include <utility>

#include "search/pattern.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr std::size_t max_ctest_tests = 50000;
constexpr std::size_t max_ctest_sessions = 10000;
constexpr std::size_t max_ctest_lines = 5000;  // The last of each test.
constexpr std::size_t max_ctest_line_bytes = 4096;
constexpr std::size_t max_ctest_bytes = 16UL << 20U;

std::size_t bytes_of(const Line& line) {
  return sizeof(Line) + line.text.size();
}

// With --verbose, the test's number and the rest of the line. The number may have been read as srun's label of a task.
std::pair<std::int64_t, std::string_view> without_test_number(const Line& line) {
  static const Pattern label(R"(^(\d{1,6}):(?: |$))");
  if (line.rank) return {*line.rank, line.text};
  const Match match = label.find(line.text);
  if (!match) return {0, line.text};
  return {to_integer(match[1]).value_or(0), std::string_view(line.text).substr(match.end())};
}

}  // namespace

bool CTestOutput::read(const Line& line) {
  if (line.fence) {
    end_session();
    return false;
  }
  if (read_closing(line) || read_result(line)) return true;
  if (part_ != Part::running && contains(line.text, "Test command: ")) {
    const auto [number, text] = without_test_number(line);
    if (number == 0 || !text.starts_with("Test command: ")) return false;
    end_session();
    part_ = Part::running;
    session_.first = line.number;
    verbose_ = true;
  }
  if (part_ == Part::running) read_output(line);
  return part_ == Part::running;
}

bool CTestOutput::read_result(const Line& line) {
  static const Pattern result(R"(^ *(?:\d+/\d+ )?Test +#(\d+): (.{1,500}?) \.* *(?:Passed|([A-Z][\w ]*)?\*\*\*(.*)))");
  static const Pattern duration(R"(\s*[\d.]+ sec\s*$)");
  const Match match = contains(line.text, " #") ? result.find(line.text) : Match();
  if (!match) return false;
  if (part_ != Part::running) {
    end_session();
    part_ = Part::running;
    session_.first = line.number;
  }
  session_.last = line.number;
  printing_ = 0;
  const std::int64_t number = to_integer(match[1]).value_or(0);
  // The name of a signal that CTest has no word of its own for stands before the stars.
  const std::string verdict = duration.replace_all(match[3].empty() ? match[4] : match[3], "");
  if (verdict.empty() || verdict == "Skipped" || verdict == "Not Run (Disabled)") {
    forget(number);
  } else if (tests_.size() < max_ctest_tests) {
    if (!verbose_) forget(number);
    Test& test = tests_[number];
    test.name = match[2];
    test.verdict = verdict.substr(verdict.starts_with("Exception: ") ? verdict.find(' ') + 1 : 0);
    test.line = line.number;
    printing_ = verbose_ ? 0 : number;
  }
  return true;
}

bool CTestOutput::read_closing(const Line& line) {
  constexpr std::int64_t max_lines_before_list = 2000;  // Times by label, and the tests that did not run.
  static const Pattern totals(R"(^\d+% tests passed\b)");
  static const Pattern listed(R"(^\s*(\d+) - (.{1,500}) \(([^()]+)\))");
  if (line.text.starts_with("The following tests FAILED:")) {
    if (part_ == Part::outside) session_.first = line.number;
    part_ = Part::failed_list;
  } else if (part_ == Part::running && totals.matches(line.text)) {
    part_ = Part::totals;
    totals_line_ = line.number;
  } else if (const Match match = part_ == Part::failed_list ? listed.find(line.text) : Match()) {
    const Test test{std::string(match[2]), std::string(match[3]), line.number};
    if (tests_.size() < max_ctest_tests) tests_.try_emplace(to_integer(match[1]).value_or(0), test);
  } else {
    const bool any_failed = !tests_.empty();
    if (part_ == Part::failed_list ||
        (part_ == Part::totals && (!any_failed || line.number - totals_line_ > max_lines_before_list)))
      end_session();
    return false;
  }
  session_.last = line.number;
  return true;
}

void CTestOutput::read_output(const Line& line) {
  static const Pattern next_test(R"(^ +Start +\d+: )");
  static const Pattern set_up("^(?:Test command|Working Directory|Environment variables|Test timeout computed to be):");
  if (next_test.matches(line.text)) printing_ = 0;
  Line kept = line;
  std::int64_t number = printing_;
  if (verbose_) {
    const auto [labelled, text] = without_test_number(line);
    number = set_up.matches(text) ? 0 : labelled;
    kept = {.text = std::string(text), .number = line.number, .passage = line.passage};
  }
  if (number == 0 || tests_.size() >= max_ctest_tests) return;
  if (!verbose_) session_.last = line.number;
  kept.text = clip(kept.text, max_ctest_line_bytes);
  std::deque<Line>& output = tests_[number].output;
  kept_bytes_ += bytes_of(output.emplace_back(std::move(kept)));
  while (output.size() > max_ctest_lines || (kept_bytes_ > max_ctest_bytes && !output.empty())) {
    kept_bytes_ -= bytes_of(output.front());
    output.pop_front();
  }
}

void CTestOutput::forget(std::int64_t number) {
  const auto test = tests_.find(number);
  if (test == tests_.end()) return;
  for (const Line& line : test->second.output) kept_bytes_ -= bytes_of(line);
  tests_.erase(test);
}

void CTestOutput::report(const Test& test) {
  // A test that is itself a run of pytest or unittest names its own failed tests.
  TestOutput inner(listener_);
  for (const Line& line : test.output) inner.take(line);
  inner.finish();
  if (inner.any_failed()) return;
  listener_.begin(test.name, test.line);
  if (test.verdict != "Failed") listener_.line({test.verdict, test.line});
  listener_.output();
  for (const Line& line : test.output) listener_.line(line);
  listener_.end();
}

void CTestOutput::end_session() {
  for (const auto& [number, test] : tests_) {
    if (!test.verdict.empty()) report(test);
  }
  if (session_.last > 0 && spans_.size() < max_ctest_sessions) spans_.push_back({session_.first, session_.last, true});
  tests_.clear();
  part_ = Part::outside;
  session_ = {};
  printing_ = 0;
  kept_bytes_ = 0;
  verbose_ = false;
}

std::vector<TestSpan> CTestOutput::finish() {
  end_session();
  return std::move(spans_);
}

}  // namespace checkfail
