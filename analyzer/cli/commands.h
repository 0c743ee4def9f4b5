#pragma once

#include <string>
#include <vector>

#include "cli/options.h"
#include "job/watcher.h"
#include "rulebook/open.h"

namespace checkfail {

constexpr int exit_failure_found = 1;
constexpr int exit_trouble = 2;

// A job that is still writing the log.
struct LiveJob {
  Watcher* watcher = nullptr;
  std::function<int()> status;  // Set if checkfail started it. Waits for it to exit.
};

// Each returns the exit status, or throws Error. `operands` are the words after the subcommand.
int diagnose_command(const Options& options, const std::vector<std::string>& paths, const LiveJob& job = {});
int run_command(const Options& options, const std::vector<std::string>& command);
int probe_command(const Options& options, const std::vector<std::string>& operands);
int triage_command(const Options& options, const std::vector<std::string>& paths);
int slurm_job_command(const Options& options);
int explain_command(const Options& options, const std::vector<std::string>& operands);
int rules_command(const Options& options, const std::vector<std::string>& operands);

}  // namespace checkfail
