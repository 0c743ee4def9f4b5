#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace checkfail::triage {

// A file to open, which may hold many reports, or the files of one job, which are one.
struct Input {
  std::string name;                    // A file's path, "-" for standard input, or a job's name.
  std::vector<std::string> job_files;  // Empty for a single file.
  std::string problem;                 // Why it cannot be read, if listing showed that already.
  bool plain_file = false;  // Listing showed that it is no pipe or device, for which being opened has effects.
};

// Everything under these paths, each file once, in an order that depends on names alone. Hidden files are left out.
std::vector<Input> list_inputs(const std::vector<std::string>& paths);

// The name of the job, if by its path this file is one rank's share of a job's output.
std::optional<std::string> job_of(std::string_view path);

// Puts rank 2 before rank 10.
void sort_job_files(std::vector<std::string>& paths);

}  // namespace checkfail::triage
