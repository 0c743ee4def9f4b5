#pragma once

#include <functional>
#include <string>
#include <vector>

#include "triage/input/examiner.h"
#include "triage/input/listing.h"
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
  std::string left_out;                           // A file that is no report, wherever it is found: the baseline.
};

struct ReportSet {
  std::vector<Report> reports;
  std::vector<Unreadable> unreadable;
  bool redacted = true;
  std::vector<std::string> notes;  // About the rules, and what was left out.
  std::vector<std::vector<std::string>>
      successful_jobs;  // The nodes of each job that was not read, since it went well.
};

// Diagnoses every report under these paths. The result is in the order of the inputs, however many threads ran.
// An issue in two exports counts once, in its later version. Throws Error if nothing could be read.
ReportSet read_reports(const std::vector<std::string>& paths, const Rulebook& book, const ReadOptions& options);
ReportSet read_reports(std::vector<Input> inputs, const Rulebook& book, const ReadOptions& options);

}  // namespace checkfail::triage
