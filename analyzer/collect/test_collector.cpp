#include "collect/test_collector.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "collect/event_list.h"
#include "input/prefixes.h"
#include "parse/parser.h"
#include "parse/pytest_traceback.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr std::size_t max_tests = 50000;
constexpr std::size_t max_test_failures = 1000;
constexpr std::size_t max_test_failure_bytes = 16UL << 20U;
constexpr std::size_t max_test_lines = 1000;  // At each end of a traceback, and at the end of a test's output.
constexpr std::size_t max_test_line_bytes = 4096;
constexpr std::size_t max_test_name_bytes = 500;
constexpr std::size_t max_verdict_bytes = 20;  // "Failed", "SEGFAULT": such a message says less than the output.
constexpr std::ptrdiff_t max_test_events = 20;

class SectionListener : public Listener {
 public:
  explicit SectionListener(const Matcher& matcher) : events(matcher), matcher_(matcher) {}

  std::optional<std::size_t> recognise(std::string_view body) override { return matcher_.match_line(body); }
  bool is(LineKind kind, std::string_view text) const override { return matcher_.book().is_line(kind, text); }
  void event(Event&& event) override { events.add(std::move(event)); }
  void later_output(std::int64_t order, LaterOutput later) override { events.set_later_output(order, later); }

  EventList events;

 private:
  const Matcher& matcher_;
};

void keep_last(std::deque<Line>& lines, Line line) {
  if (lines.size() == max_test_lines) lines.pop_front();
  lines.push_back(std::move(line));
}

// The last part of "a.py::TestNet::test_fit[cpu]" or "a.TestNet.test_fit".
std::string function_of(const std::string& test) {
  static const Pattern last_name(R"(^(?:[^\[ ]*[.:])?(\w+))");
  const Match match = last_name.find(test);
  return match ? std::string(match[1]) : "";
}

// Tests fail alike if the same line raised the same error, numbers aside. Without a line, they may be all that differs.
std::string key_of(const TestFailure& failure) {
  std::string key;
  for (const Event& event : failure.events) {
    std::string message = first_line(event);
    if (!event.frames.empty()) std::erase_if(message, is_digit);
    key += clip(message, 400);
    if (!event.frames.empty()) key += fmt::format("|{}:{}", event.frames[0].file, event.frames[0].line);
  }
  for (const std::vector<Event>* events : {&failure.events, &failure.output}) {
    for (const Event& event : *events) {
      for (const SignatureMatch& match : event.matches) {
        key += fmt::format("|{}", match.signature);
        for (const auto& [name, value] : match.captures) key += to_integer(value) ? "" : clip(value, 100);
      }
    }
  }
  return key;
}

std::size_t bytes_in(const std::vector<Event>& events) {
  std::size_t bytes = 0;
  for (const Event& event : events) {
    bytes += sizeof(Event) + event.message.size();
    for (const Frame& frame : event.frames)
      bytes += sizeof(Frame) + frame.file.size() + frame.function.size() + frame.code.size();
  }
  return bytes;
}

// Where a runner has no traceback for a test, the rest of the log can have its error: the whole of a message that the
// summary cut short, or the stack of a worker that died in the test's function.
const Event* error_elsewhere(const TestFailure& failure, const std::vector<Event>& events) {
  const Event& stated = failure.events[0];
  std::string_view words = stated.message;
  if (words.ends_with("...")) words.remove_suffix(3);
  const std::string function = function_of(failure.tests[0]);
  const auto fits = [&](const Event& event) {
    if (event.file != stated.file || event.line >= stated.line) return false;
    if (event.kind == EventKind::exception) return !failure.silent && event.message.starts_with(words);
    return std::ranges::count(event.frames, function, &Frame::function) > 0;
  };
  // The start of a message can fit several tests' errors.
  return std::ranges::count_if(events, fits) == 1 ? &*std::ranges::find_if(events, fits) : nullptr;
}

}  // namespace

void TestCollector::begin_file(const std::string& name) {
  end();
  file_ = name;
  first_of_file_ = tests_.size();
  by_heading_.clear();
}

void TestCollector::begin(const std::string& heading, std::int64_t number) {
  end();
  open_ = {.name = clip(heading, max_test_name_bytes), .line = number};
}

void TestCollector::set_message(const std::string& message) {
  if (open_) open_->message = clip(message, max_test_line_bytes);
}

void TestCollector::output() {
  if (open_) open_->in_output = true;
}

void TestCollector::line(const Line& line) {
  static const Pattern crashed(R"(^worker '\w+' crashed while running '(.+)'$)");  // Its heading is only the file.
  if (!open_ || line.fence) return;
  Line kept = line;
  kept.text = clip(line.text, max_test_line_bytes);
  if (open_->in_output) return keep_last(open_->output, std::move(kept));
  if (const Match match = crashed.find(kept.text)) open_->name = clip(match[1], max_test_name_bytes);
  if (open_->start.size() == max_test_lines) return keep_last(open_->rest, std::move(kept));
  open_->start.push_back(std::move(kept));
}

std::vector<Event> TestCollector::parse(const std::vector<Line>& lines) const {
  SectionListener listener(matcher_);
  std::int64_t order = 0;
  Parser parser(listener, order);
  for (const Line& line : lines) {
    if (!listener.is(LineKind::quoted, line.text)) parser.read(line);
  }
  parser.close();
  std::vector<Event> events = listener.events.take();
  if (std::ssize(events) > max_test_events)
    events.erase(events.begin() + max_test_events / 2, events.end() - max_test_events / 2);
  for (Event& event : events) {
    event.file = file_;
    ignore_expected_text(event);
  }
  return events;
}

void TestCollector::ignore_expected_text(Event& event) const {
  const std::vector<std::string_view> lines = split(event.message, '\n');
  const auto comparison = std::ranges::find_if(
      lines, [&](std::string_view line) { return matcher_.book().is_line(LineKind::comparison, line); });
  if (comparison == lines.end()) return;
  Event before = event;
  before.message.resize(static_cast<std::size_t>(comparison->data() - event.message.data()));
  if (before.message.empty()) before.message = before.exception_type = "AssertionError";
  event.matches = matcher_.match_event(before);
}

Event TestCollector::stated_error(std::string_view message, std::int64_t number) const {
  std::vector<Line> lines;
  for (const std::string_view text : split(message, '\n')) lines.push_back({std::string(text), number});
  std::vector<Event> events = parse(lines);
  if (!events.empty() && events[0].kind != EventKind::line) return std::move(events[0]);
  Event event{.kind = EventKind::fatal, .message = std::string(trim(message)), .file = file_, .order = 1};
  event.line = event.first_line = event.last_line = event.last_seen = number;
  if (!matcher_.book().is_line(LineKind::quoted, message)) event.matches = matcher_.match_event(event);
  ignore_expected_text(event);
  return event;
}

void TestCollector::end() {
  static const Pattern aside(R"(^\[gw\d+\] |^-+ \w.* -+$)");  // The worker's name, and plug-ins' footers.
  if (!open_) return;
  Open test = std::move(*open_);
  open_.reset();
  std::vector<Line> lines = std::move(test.start);
  std::ranges::move(test.rest, std::back_inserter(lines));
  std::erase_if(lines, [](const Line& line) { return aside.matches(line.text); });
  const auto words = std::ranges::find_if(lines, [](const Line& line) { return !trim(line.text).empty(); });
  const Line stated = words != lines.end() ? *words : Line{test.message, test.line};
  if (matcher_.book().is_line(LineKind::subtests_failed, stated.text)) return;

  lines = without_source_listings(std::move(lines));
  // A heading tells the parser that an `E` line is an error, even with no frame before it.
  lines.insert(lines.begin(), {"___ test ___", test.line, stated.stream, stated.rank});
  std::vector<Line> printed = take_assertion_message(lines);
  for (Line& line : printed) strip_prefixes(line, true);
  std::ranges::move(test.output, std::back_inserter(printed));
  TestFailure failure{.events = parse(lines), .output = parse(printed)};
  std::erase_if(failure.events, [](const Event& event) { return event.kind == EventKind::line; });
  std::erase_if(failure.output, [](const Event& event) { return event.handled || event.retried || event.ignored; });
  // A runner whose tests are programs, such as CTest, has only their output.
  const auto ended_it = [](const Event& event) {
    return event.kind != EventKind::line && event.kind != EventKind::error;
  };
  if (failure.events.empty() && trim(stated.text).size() <= max_verdict_bytes &&
      std::ranges::any_of(failure.output, ended_it))
    failure.events = std::exchange(failure.output, {});
  if (failure.events.empty()) {
    Line error{test.message.empty() ? stated.text : test.message, stated.number};
    if (trim(error.text).empty()) {
      const auto told = std::ranges::find_if(
          printed, [&](const Line& line) { return matcher_.book().is_line(LineKind::failure, line.text); });
      failure.silent = told == printed.end();
      error = failure.silent ? Line{"The test failed, and its error is not in this text", stated.number} : *told;
    }
    failure.events = {stated_error(error.text, error.number)};
  }
  const std::size_t index = tests_.size();
  add(test.name, test.line, std::move(failure));
  if (by_heading_.size() < max_tests) by_heading_.emplace(test.name, tests_.size() > index ? index : max_tests);
}

void TestCollector::summary(const TestSummary& summary) {
  end();
  const std::string name = clip(summary.test, max_test_name_bytes);
  for (const std::string& heading : {name, clip(summary.heading, max_test_name_bytes)}) {
    const auto [first, last] = by_heading_.equal_range(heading);
    if (first == last) continue;
    if (first->second < tests_.size()) tests_[first->second].name = name;
    by_heading_.erase(first);
    return;
  }
  begin(name, summary.line);
  set_message(summary.message);
  end();
  by_heading_.erase(name);
}

void TestCollector::add(const std::string& name, std::int64_t number, TestFailure failure) {
  // Each crashed worker has a stack of its own, somewhere in the log.
  const bool crashed = failure.events[0].frames.empty() && contains(failure.events[0].message, name);
  std::string key = key_of(failure) + (crashed ? name : "");
  auto known = by_key_.find(key);
  const bool full = failures_.size() == max_test_failures || kept_bytes_ > max_test_failure_bytes;
  if (tests_.size() == max_tests || (known == by_key_.end() && full)) {
    ++left_out_;
    return;
  }
  if (known == by_key_.end()) {
    kept_bytes_ += key.size() + bytes_in(failure.events) + bytes_in(failure.output);
    known = by_key_.emplace(std::move(key), failures_.size()).first;
    failures_.push_back(std::move(failure));
  }
  tests_.push_back({name, number, known->second});
}

void TestCollector::forget_before(std::int64_t number) {
  const auto first = tests_.begin() + static_cast<std::ptrdiff_t>(first_of_file_);
  tests_.erase(std::remove_if(first, tests_.end(), [&](const Test& test) { return test.line < number; }), tests_.end());
}

void TestCollector::finish(Findings& findings) {
  for (Test& test : tests_) failures_[test.failure].tests.push_back(std::move(test.name));
  std::erase_if(failures_, [](const TestFailure& failure) { return failure.tests.empty(); });
  // Without headings, as with `--tb=line`, the tests' errors are among the log's own.
  if (!failures_.empty()) {
    for (Event& event : findings.events) ignore_expected_text(event);
  }
  for (TestFailure& failure : failures_) {
    if (failure.events.size() > 1 || !failure.events[0].frames.empty()) continue;
    if (const Event* error = error_elsewhere(failure, findings.events)) {
      failure.events = {*error};
      failure.silent = false;
    }
  }
  if (left_out_ > 0)
    findings.warnings.push_back("there are too many failures to keep; left out " + counted(left_out_, "failed test"));
  findings.test_failures = std::move(failures_);
}

}  // namespace checkfail
