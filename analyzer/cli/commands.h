#pragma once

#include <string>
#include <vector>

#include "cli/options.h"
#include "job/supervisor.h"
#include "job/watcher.h"
#include "model/diagnosis.h"
#include "rulebook/open.h"

namespace checkfail {

constexpr int exit_failure_found = 1;
constexpr int exit_trouble = 2;

// A job that is still writing the log.
struct LiveJob {
  Watcher* watcher = nullptr;
  const Job* started = nullptr;  // Set if checkfail started it.
};

// Each returns the exit status, or throws Error. `operands` are the words after the subcommand.
int diagnose_command(const Options& options, const std::vector<std::string>& paths, const LiveJob& job = {});
int pid_command(const Options& options);
int run_command(const Options& options, const std::vector<std::string>& command);
int probe_command(const Options& options, const std::vector<std::string>& operands);
int triage_command(const Options& options, const std::vector<std::string>& paths);
int slurm_job_command(const Options& options);
int explain_command(const Options& options, const std::vector<std::string>& operands);
int mcp_command(const Options& options, const std::vector<std::string>& operands);
int rules_command(const Options& options, const std::vector<std::string>& operands);

// Prints the report in the chosen format, and returns the exit status.
int print_diagnosis(const Diagnosis& diagnosis, const Options& options, bool after_output);

}  // namespace checkfail
