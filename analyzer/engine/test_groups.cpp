#include "engine/test_groups.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "diagnose/claims.h"
#include "diagnose/diagnose.h"
#include "report/headline.h"
#include "text/strings.h"

namespace checkfail {
namespace {

// The test's events, with what the whole log says of the environment.
std::unique_ptr<Findings> findings_with(std::vector<Event> events, const Findings& log) {
  auto findings = std::make_unique<Findings>();
  InputFile& file = findings->files.emplace_back(InputFile{.name = events[0].file, .pasted = true});
  for (Event& event : events) {
    file.lines = std::max(file.lines, event.last_line);
    event.run = 0;
  }
  findings->events = std::move(events);
  findings->facts = log.facts;
  findings->frameworks = log.frameworks;
  findings->pasted_probes = log.pasted_probes;
  findings->empty = false;
  findings->failed = true;
  return findings;
}

bool has_known_cause(const Analysis& analysis) {
  return analysis.origin() != nullptr && analysis.origin()->specific() && !analysis.origin()->causes.empty();
}

// What a test printed comes before its error, which then only says that it failed.
std::vector<Event> output_then_error(const TestFailure& failure) {
  std::vector<Event> events = failure.output;
  for (Event& event : events) event.printed_by_test = true;
  const std::int64_t printed = events.back().order;
  for (Event event : failure.events) {
    event.order += printed;
    event.chain += event.chain != 0 ? printed : 0;
    event.wraps = true;
    events.push_back(std::move(event));
  }
  return events;
}

// Tests with the same key need the same thing done.
std::string cause_key(const Analysis& analysis, const Diagnosis& diagnosis) {
  const Cause* cause = leading_cause(diagnosis);
  const std::string& error = diagnosis.fingerprint_parts.at(0);
  if (cause == nullptr || !has_known_cause(analysis)) {
    // Assertions and the like read the same wherever they fail, so only their line tells them apart.
    const std::optional<Frame>& frame = diagnosis.user_frame;
    return frame ? fmt::format("{}|{}:{}", error, frame->file, frame->line) : first_line(*diagnosis.origin);
  }
  if (cause->confidence == Confidence::possible || cause->fixes.empty()) return fmt::format("{}|{}", cause->id, error);
  std::string advice = cause->fixes[0].text;
  std::erase_if(advice, is_digit);
  // A program's mistakes share their advice, but each has to be fixed by itself.
  return fmt::format("{}|{}|{}|{}", cause->id, advice, cause->fixes[0].command,
                     cause->owner == "program" ? diagnosis.signature : "");
}

// A runner's exit status, and whatever reports it, only say that tests failed.
bool is_failure_of_its_own(const Judgement& origin) {
  const Event& event = *origin.event;
  if (event.kind == EventKind::stall || !event.signal.empty()) return true;
  if (event.from_status || event.last_words) return false;
  return origin.role == Role::origin && (stops_program(event) || origin.specific());
}

}  // namespace

std::vector<TestGroup> group_tests(const Rulebook& book, const Findings& findings) {
  std::vector<TestGroup> groups;
  std::vector<TestGroup> silent;
  std::map<std::string, std::size_t> by_key;
  std::set<std::pair<std::string, std::int64_t>> origins;
  for (const TestFailure& failure : findings.test_failures) {
    TestGroup group{failure.tests, findings_with(failure.events, findings)};
    if (failure.silent) {
      silent.push_back(std::move(group));
      continue;
    }
    auto analysis = std::make_unique<Analysis>(book, *group.findings);
    Diagnosis diagnosis = analysis->conclude();
    group.user_frame = diagnosis.user_frame;
    origins.emplace(diagnosis.origin->file, diagnosis.origin->line);
    // A subprocess's crash, or a native library's error line, can say what the test's own error does not.
    if (!has_known_cause(*analysis) && !failure.output.empty()) {
      auto with_output = findings_with(output_then_error(failure), findings);
      if (auto fuller = std::make_unique<Analysis>(book, *with_output); has_known_cause(*fuller)) {
        analysis = std::move(fuller);
        group.findings = std::move(with_output);
        diagnosis = analysis->conclude();
      }
    }
    const auto [entry, is_new] = by_key.emplace(cause_key(*analysis, diagnosis), groups.size());
    if (is_new) {
      groups.push_back(std::move(group));
    } else {
      std::ranges::move(group.tests, std::back_inserter(groups[entry->second].tests));
    }
  }
  for (TestGroup& group : groups) {
    std::set<std::string> seen;
    std::erase_if(group.tests, [&](const std::string& test) { return !seen.insert(test).second; });
  }
  std::ranges::stable_sort(groups, std::greater(), [](const TestGroup& group) { return group.tests.size(); });

  const Analysis rest(book, findings);
  if (const Judgement* origin = rest.origin(); origin != nullptr && is_failure_of_its_own(*origin) &&
                                               !origins.contains({origin->event->file, origin->event->line}) &&
                                               !by_key.contains(cause_key(rest, rest.conclude()))) {
    TestGroup& other = groups.emplace_back(TestGroup{.findings = std::make_unique<Findings>(findings)});
    other.findings->test_failures.clear();
  }
  std::ranges::move(silent, std::back_inserter(groups));
  return groups;
}

}  // namespace checkfail
