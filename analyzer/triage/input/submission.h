#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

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
};

// Receives what a reader finds, in input order.
struct Receiver {
  std::function<void(Submission)> submit;
  std::function<void(const std::string& problem)> complain;
};

}  // namespace checkfail::triage
