#pragma once

#include <functional>
#include <string>

#include "model/diagnosis.h"

// What a step of GitHub Actions prints. Log text in it is redacted, and cannot become a workflow command.

namespace checkfail {

// Returns a frame's file as a path in the repository; empty if it is not there.
using RepositoryPath = std::function<std::string(const std::string& file)>;

// The text report, and then an error annotation for each failure, on the user's own line where there is one.
std::string github_log(const Diagnosis& diagnosis, const RepositoryPath& repository_path);

// `name=value` lines, for a step's outputs. They hold no log text.
std::string github_outputs(const Diagnosis& diagnosis);

}  // namespace checkfail
