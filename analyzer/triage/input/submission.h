#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "diagnose/diagnose.h"
#include "rulebook/matcher.h"
#include "triage/input/spool.h"
#include "triage/report.h"

namespace checkfail::triage {

// A file's content, or an issue's title, body, comment or attachment.
struct Text {
  std::string name;
  std::string content;
};

// One report, not yet diagnosed. It uses `texts`, or `paths` for large inputs and for a job's files.
struct Submission {
  Heading heading;
  std::vector<Text> texts;
  std::vector<std::string> paths;
  std::unique_ptr<Spool> spool;  // Owns the files at `paths`, if they are temporary copies.
  std::vector<std::string> notes;
  std::optional<history::IssueHistory> closed_issue;

  // For a scheduler's job: its output with what the scheduler knows, and the node that the failure points to, if any.
  std::function<Findings(const Matcher&)> read_job;
  std::function<std::string(const Analysis&, const Diagnosis&)> suspect_node;
};

// Receives what a reader finds, in input order.
struct Receiver {
  std::function<void(Submission)> submit;
  std::function<void(const std::string& problem)> complain;
};

}  // namespace checkfail::triage
