#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "rulebook/matcher.h"
#include "triage/input/submission.h"
#include "triage/report.h"

namespace checkfail::triage {

// How much is kept of each report.
enum class Detail { summary, page, sample };

// Diagnoses reports, without probes. One thread may use an examiner at a time.
class Examiner {
 public:
  Examiner(const Rulebook& book, Detail detail, bool redact);

  // Throws Error if the submission's files cannot be read.
  Report examine(const Submission& submission);

  // Returns the text for display: redacted if enabled, on one line of about `limit` bytes, and printable.
  std::string shown(std::string_view text, std::size_t limit = 400) const;

 private:
  std::string redacted(std::string_view text) const;
  Heading heading_of(const Heading& heading) const;
  void describe_origin(const Diagnosis& diagnosis, Report& report) const;
  void describe_event(const Diagnosis& diagnosis, Report& report) const;
  void describe_cause(const Diagnosis& diagnosis, Report& report) const;
  void describe_closure(const history::IssueHistory& issue, Report& report) const;
  std::shared_ptr<const history::CrashKey> shared_key(const Diagnosis& diagnosis);
  void describe_setup(const Diagnosis& diagnosis, Report& report) const;
  void read_surroundings(const Submission& submission, const Diagnosis& diagnosis, Report& report) const;

  const Rulebook& book_;
  Matcher matcher_;
  Detail detail_;
  bool redact_;
  std::map<std::string, std::shared_ptr<const history::CrashKey>> keys_;
  std::string spool_prefix_;  // The current submission's temporary directory, which is stripped from file names.
};

}  // namespace checkfail::triage
