#include "parse/test_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail {
namespace {

constexpr std::size_t max_test_spans = 10000;

// "1 failed, 2 passed in 0.10s", with or without its rule. The first group has the counts.
Match final_counts(std::string_view text) {
  static const Pattern counts(
      R"(^(?:=+ )?((?:\d+ (?:subtests? )?(?:failed|passed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun),? )+)in [\d.]+ ?s)");
  return text[0] == '=' || is_digit(text[0]) ? counts.find(text) : Match();
}

// pytest's heading for a test: its id without the file, and with dots. Parameters stay as they are.
std::string heading_of(std::string_view id) {
  static const Pattern colons("::");
  const std::size_t file_end = id.find("::");
  if (file_end == std::string_view::npos) return std::string(id);
  id.remove_prefix(file_end + 2);
  const std::size_t parameters = std::min(id.find('['), id.size());
  return colons.replace_all(id.substr(0, parameters), ".").append(id.substr(parameters));
}

}  // namespace

bool TestOutput::take(const Line& line) {
  if (line.fence) end_session(line.number, false, false);
  if (line.fence) return false;
  last_ = line.number;
  if (!line.text.empty() && (read_unittest(line) || read_banner(line) || read_heading(line) || read_summary(line)))
    return part_ == Part::ignored;
  if (part_ == Part::traceback || part_ == Part::output) listener_.line(line);
  return part_ == Part::ignored;
}

bool TestOutput::read_banner(const Line& line) {
  static const Pattern banner(R"(^=+ (.+?) =+\s*$)");
  static const Pattern closing_section(R"(^(?:warnings summary|slowest |tests coverage|rerun test summary))");
  static const Pattern abort(R"(^INTERNALERROR>|^!+ (?:KeyboardInterrupt|[\w.]*Exit\b))");
  static const Pattern failures(R"(\b(?:failed|errors?)\b)");
  const std::string_view text = line.text;
  if ((text[0] == 'I' || text[0] == '!') && part_ != Part::output && abort.matches(text)) aborted_ = true;
  if (const Match counts = final_counts(text)) {
    if (inner_sessions_ > 0) {
      --inner_sessions_;
      return false;
    }
    end_session(line.number, true, failures.matches(counts[1]));
    return true;
  }
  const Match match = text[0] == '=' && inner_sessions_ == 0 ? banner.find(text) : Match();
  if (!match) return false;
  const std::string_view title = match[1];
  if (title == "test session starts") {
    if (part_ == Part::output) {
      ++inner_sessions_;
      return false;
    }
    end_session(line.number - 1, false, false);
    start_ = line.number;
  } else if (title == "FAILURES" || title == "ERRORS") {
    enter(Part::reports);
  } else if (title == "XFAILURES" || title == "XPASSES" || title == "PASSES" || title == "RERUNS") {
    enter(Part::ignored);
  } else if (title == "short test summary info" || (awake() && closing_section.matches(title))) {
    enter(Part::summary);
  } else {
    return false;  // Programs print such banners too.
  }
  return true;
}

bool TestOutput::read_heading(const Line& line) {
  static const Pattern heading(R"(^(_+) (?:ERROR (?:at \w+ of|collecting) |\[doctest\] )?([^_ ].*?|_[^ ].*?) _+\s*$)");
  static const Pattern test_name(R"(^(?:Test\w*\.)*test\w*(?:\[.*\])?$)");
  static const Pattern captured(R"(^-+ Captured \w+(?: \w+)? -+\s*$)");
  if (unittest_ || inner_sessions_ > 0 || part_ == Part::ignored || part_ == Part::summary) return false;
  if (in_test() && line.text[0] == '-' && captured.matches(line.text)) {
    part_ = Part::output;
    listener_.output();
    return true;
  }
  const Match match = line.text[0] == '_' ? heading.find(line.text) : Match();
  // A paste can begin at a test's heading.
  if (!match || (!awake() && (match[1].size() < 3 || !test_name.matches(match[2])))) return false;
  begin_test(std::string(match[2]), line.number, Part::traceback);
  return true;
}

bool TestOutput::read_summary(const Line& line) {
  static const Pattern summary(
      R"(^(?:FAILED|ERROR|SUBFAILED(?P<subtest>[\[(].*?[\])])) (?P<id>[^\s:]+\.\w+(?P<test>::[^\s\[]+(?:\[.*?\])?)?)(?: - (?P<message>.*)|\s*)$)");
  if (inner_sessions_ > 0 || part_ == Part::output || !contains("FES", line.text.substr(0, 1))) return false;
  const Match match = summary.find(line.text);
  // Without a test's name it is a file that could not be collected, or else any program's line.
  if (!match || (match.named("test").empty() && part_ != Part::summary)) return false;
  if (in_test()) enter(Part::summary);
  if (part_ == Part::summary && summary_ == 0) summary_ = line.number;
  const std::string subtest = match.named("subtest").empty() ? "" : fmt::format(" {}", match.named("subtest"));
  any_failed_ = true;
  listener_.summary({std::string(match.named("id")) + subtest, heading_of(match.named("id")) + subtest,
                     std::string(match.named("message")), line.number});
  return true;
}

bool TestOutput::read_unittest(const Line& line) {
  static const Pattern heading(
      R"(^(?:ERROR|FAIL|UNEXPECTED SUCCESS)(?: \[[\d.]+s\])?: (?P<name>\S+) \((?P<place>[\w.<>]+)\)(?P<subtest>.*))");
  static const Pattern ran(R"(^Ran [1-9]\d* tests? in [\d.]+s)");
  const std::string_view text = trim_end(line.text);
  const auto is_rule_of = [&](char c) { return text.size() >= 60 && text.find_first_not_of(c) == std::string::npos; };
  const bool after_rule = std::exchange(after_rule_, is_rule_of('='));
  // A test that pytest runs may print all of this.
  if (awake() && !unittest_) return false;
  if (const Match match = after_rule ? heading.find(text) : Match()) {
    // Since Python 3.11, the part in brackets ends in the test's own name.
    std::string name(match.named("place"));
    if (const std::string own = fmt::format(".{}", match.named("name")); !name.ends_with(own)) name += own;
    unittest_ = true;
    begin_test(name.append(match.named("subtest")), line.number, Part::unittest_heading);
    if (text[0] == 'U') listener_.line(line);  // It has no traceback.
    return true;
  }
  if (part_ == Part::unittest_result) {
    end_session(line.number, text.starts_with("OK") || text.starts_with("FAILED"), !text.starts_with("OK"));
    return true;
  }
  if (text.starts_with("Ran ") && ran.matches(text)) {
    unittest_ = true;
    enter(Part::unittest_result);
    return true;
  }
  if (!unittest_) return false;
  if (part_ == Part::unittest_heading) {
    if (is_rule_of('-')) part_ = Part::traceback;  // A docstring's first line stands before it.
    return true;
  }
  if (text != "Stdout:" && text != "Stderr:") return after_rule_ || is_rule_of('-');
  part_ = Part::output;
  listener_.output();
  return true;
}

void TestOutput::begin_test(const std::string& heading, std::int64_t number, Part part) {
  if (first_test_ == 0) first_test_ = number;
  part_ = part;
  any_failed_ = true;
  listener_.begin(heading, number);
}

void TestOutput::enter(Part part) {
  if (in_test()) listener_.end();
  part_ = part;
}

void TestOutput::end_session(std::int64_t last, bool finished, bool failed) {
  enter(Part::running);
  // The rest of a session's output is known to be no failure of its own only if it ran to its end, and says where each
  // failed test's error is.
  const bool accounted_for = finished && !aborted_ && (first_test_ > 0 || !failed);
  if (spans_.size() < max_test_spans) {
    if (accounted_for) spans_.push_back({start_ > 0 ? start_ : earliest_, last, start_ > 0});
    const std::int64_t reports = first_test_ > 0 ? first_test_ : summary_;
    if (reports > 0 && !aborted_) spans_.push_back({reports, last, true});
  }
  earliest_ = last + 1;
  start_ = first_test_ = summary_ = 0;
  inner_sessions_ = 0;
  unittest_ = aborted_ = false;
}

std::vector<TestSpan> TestOutput::finish() {
  end_session(last_, false, false);
  return std::move(spans_);
}

}  // namespace checkfail
