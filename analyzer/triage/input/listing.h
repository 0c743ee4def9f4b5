#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "triage/input/submission.h"

namespace checkfail::triage {

// A file to open, which may hold many reports, or the files of one job, which form one report.
struct Input {
  std::string name;                           // A file's path, "-" for standard input, or a job's name.
  std::vector<std::string> job_files;         // Empty for a single file.
  std::string problem;                        // Why it cannot be read, if listing showed that already.
  bool plain_file = false;                    // Known to be a regular file. Opening a pipe or device has side effects.
  std::function<Submission()> scheduled_job;  // If set, the report is this, and no file is opened by its name.
};

// Returns every file under these paths once, in an order that depends only on names. Hidden files are left out.
std::vector<Input> list_inputs(const std::vector<std::string>& paths);

// Returns the job's name if the path looks like one rank's output file, and nullopt otherwise.
std::optional<std::string> job_of(std::string_view path);

// Puts rank 2 before rank 10.
void sort_job_files(std::vector<std::string>& paths);

}  // namespace checkfail::triage
