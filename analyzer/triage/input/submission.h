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

// One report, not yet diagnosed. It is either `texts` or, where those would be large or a job's files, `paths`.
struct Submission {
  Heading heading;
  std::vector<Text> texts;
  std::vector<std::string> paths;
  std::unique_ptr<Spool> spool;  // Holds the paths, if they are copies.
  std::vector<std::string> notes;
};

// Takes what a reader finds, in the order of its input.
struct Receiver {
  std::function<void(Submission)> submit;
  std::function<void(const std::string& problem)> complain;
};

}  // namespace checkfail::triage
