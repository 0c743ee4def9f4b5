#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/event.h"
#include "model/line.h"

namespace checkfail {

// Something known about the environment, and where it came from.
struct Fact {
  std::string value;
  std::string file;
  std::int64_t line = 0;  // 0 for a fact that was derived from others or observed by a probe.
  bool weak = false;      // From prose or a path: a value printed by a program overrides it.
};

using Facts = std::map<std::string, Fact, std::less<>>;

// How strongly a text points to a framework.
struct Mention {
  int markers = 0;         // How many of its distinct markers were seen.
  std::int64_t order = 0;  // Orders frameworks by their first marker.
};

// Lines that a test runner printed while it ran tests, or reported on them.
struct TestSpan {
  std::int64_t first = 0;
  std::int64_t last = 0;
  bool start_known = false;  // Otherwise its first lines may be an earlier command's.
};

// Tests that failed on the same line with the same error. The events are those of the first.
struct TestFailure {
  std::vector<std::string> tests;
  std::vector<Event> events;  // In its traceback; at least one.
  std::vector<Event> output;  // In what it printed.
  bool silent = false;        // The text names the tests, and does not have their error.
};

struct InputFile {
  std::string name;
  std::int64_t lines = 0;
  bool ends_mid_line = false;
  bool pasted = false;                   // It has code fences, or ends in a person's words.
  bool not_utf8 = false;                 // Its last lines are in another encoding.
  int last_working_run = 0;              // The last rerun that made progress or finished; 0 if none did.
  std::int64_t first_repeated_line = 0;  // The earliest that a rerun printed again; 0 without a rerun.
  std::optional<LineKind> closing;       // What its last lines show: progress, finish, shutdown or footer.
  std::int64_t closing_line = 0;
  std::vector<std::int64_t> failure_lines;  // Those of an excerpt that tell of a failure in plain words.
  std::vector<TestSpan> test_spans;
};

// Everything extracted from a log.
struct Findings {
  std::vector<Event> events;  // By Event::order.
  std::vector<TestFailure> test_failures;
  Facts facts;
  std::map<std::string, Mention> frameworks;
  std::vector<InputFile> files;
  std::string pasted_probes;          // The JSON of a probe report pasted into the text.
  std::vector<std::string> warnings;  // What was skipped, damaged or clipped.
  std::string activity;               // What samples show a job to be doing, if it is not stuck.
  bool empty = true;                  // Nothing but white space.
  bool ends_in_progress = false;      // The last thing printed is a progress line of unfinished work.
  bool failed = false;                // The caller says that the program failed, whatever the text shows.

  // An empty one for an event that is in no file.
  const InputFile& file_of(const Event& event) const;
};

}  // namespace checkfail
