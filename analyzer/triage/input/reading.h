#pragma once

#include <functional>
#include <string>
#include <vector>

#include "triage/input/examiner.h"
#include "triage/report.h"

namespace checkfail::triage {

struct Progress {
  std::size_t inputs = 0;
  std::size_t inputs_begun = 0;
  std::size_t reports = 0;
};

struct ReadOptions {
  Detail detail = Detail::summary;
  bool redact = true;
  int threads = 0;                                // 0 for one thread per core.
  std::function<void(const Progress&)> progress;  // Optional. Called now and then, on the caller's thread.
};

struct ReportSet {
  std::vector<Report> reports;
  std::vector<Unreadable> unreadable;
  bool redacted = true;
  std::vector<std::string> notes;  // About the rules.
};

// Diagnoses every report under these paths. The result is in the order of the inputs, however many threads ran.
// An issue in two exports counts once, in its later version. Throws Error if nothing could be read.
ReportSet read_reports(const std::vector<std::string>& paths, const Rulebook& book, const ReadOptions& options);

}  // namespace checkfail::triage
