#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace checkfail {

// The total time limit for a run's probes and fix trials, as a multiple of the per-probe limit.
constexpr int time_limits_in_all = 4;

enum class OutputFormat { text, markdown, json, csv, html, jsonl, github };

struct Options {
  std::vector<std::string> words;  // What is not a flag: a subcommand and its operands, or files.
  OutputFormat format = OutputFormat::text;
  std::vector<std::string> rule_folders;
  std::string python;
  std::string program;
  std::string via;
  std::string saved_probes;
  std::chrono::seconds probe_time_limit{};
  std::string slurm_job;
  std::string nodes;
  std::string baseline;
  std::string since;
  std::chrono::seconds stall{};
  int pid = 0;
  int status = 0;
  int retry_status = 0;
  int jobs = 0;  // 0 for one thread per core.
  bool no_redact = false;
  bool slurm = false;
  bool all_users = false;
  bool passive = false;
  bool probe = false;
  bool no_probe = false;
  bool try_fixes = false;
  bool stall_kill = false;
  bool tee = false;
  bool exit_code = false;
  bool help = false;
  bool version = false;
};

// Throws Error.
Options parse_options(const std::vector<std::string>& arguments);

}  // namespace checkfail
