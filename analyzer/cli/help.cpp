#include "cli/help.h"

#include <algorithm>
#include <array>
#include <boost/program_options/value_semantic.hpp>
#include <string_view>

#include "report/page.h"
#include "text/strings.h"

namespace checkfail {
namespace {

struct Flag {
  const char* name;
  const char* value;     // Its name in the help; null for a switch.
  const char* commands;  // Whose help shows it. "log" is `checkfail` without a subcommand.
  const char* about;
};

// A flag that means something else to another subcommand has a row for each.
constexpr std::array flag_rows{
    Flag{"format", "FORMAT", "log run", "text (the default), markdown, json, or github in a step of GitHub Actions"},
    Flag{"format", "FORMAT", "probe", "text (the default), markdown, json or jsonl"},
    Flag{"format", "FORMAT", "triage", "text (the default), markdown, json, csv or html"},
    Flag{"format", "FORMAT", "explain rules", "text (the default) or json"},
    Flag{"probe", nullptr, "log run", "the program crashed in this environment, so tests of it (probes) are evidence"},
    Flag{"no-probe", nullptr, "log run", "do not run any probes"},
    Flag{"try", nullptr, "log run probe",
         "test package fixes in a temporary overlay; this downloads packages and imports them, and implies --probe"},
    Flag{"python", "PATH", "log run", "the interpreter that crashed; implies --probe"},
    Flag{"python", "PATH", "probe mcp", "test this interpreter's environment"},
    Flag{"program", "PATH", "log run", "the program that crashed; implies --probe"},
    Flag{"program", "PATH", "probe mcp", "test the libraries that this program loads"},
    Flag{"via", "PREFIX", "log run", "probe through this command, such as `docker exec -i NAME`; implies --probe"},
    Flag{"via", "PREFIX", "probe mcp", "probe through this command, such as `docker exec -i NAME`"},
    Flag{"probes", "FILE", "log", "use a report saved by `checkfail probe --format json`"},
    Flag{"probes", "FILE", "probe", "compare the saved reports of several nodes"},
    Flag{"probe-timeout", "SECONDS", "log run probe mcp",
         "time limit for each probe (default 30); the total limit is four times that"},
    Flag{"status", "N", "log", "the exit status of the program"},
    Flag{"tee", nullptr, "log", "copy standard input to standard output, and report on standard error"},
    Flag{"pid", "PID", "log", "diagnose this live process and its descendants; `--format jsonl` prints the samples"},
    Flag{"stall", "SECONDS", "run", "report when the job has been silent and stuck that long, and let it go on"},
    Flag{"stall-kill", nullptr, "run", "end the job after that report"},
    Flag{"retry-status", "N", "run", "exit with N if the command failed and running it again can help"},
    Flag{"slurm-job", "ID", "log", "diagnose this Slurm job"},
    Flag{"slurm", nullptr, "probe", "test every node of the Slurm allocation through srun, and compare them"},
    Flag{"nodes", "LIST", "probe", "the nodes to test or compare"},
    Flag{"passive", nullptr, "probe", "do not create a CUDA context"},
    Flag{"baseline", "FILE", "triage",
         "mark each group as new or known, against an earlier `--format json`, and list those that are gone"},
    Flag{"since", "WHEN", "triage", "leave out reports from before this date (2025-03-01) or age (36h, 7d, 2w)"},
    Flag{"slurm-job", "IDS", "triage", "triage every task of these Slurm arrays or jobs, and compare their nodes"},
    Flag{"slurm", nullptr, "triage",
         "triage the Slurm jobs that failed in the last day, or --since, and compare their nodes"},
    Flag{"all-users", nullptr, "triage", "with --slurm, everybody's jobs"},
    Flag{"nodes", "LIST", "triage", "with --slurm, only the jobs that ran on these nodes"},
    Flag{"jobs", "N", "triage", "the number of threads (default: one per core)"},
    Flag{"no-redact", nullptr, "triage", "keep secrets, email addresses and home directories"},
    Flag{"exit-code", nullptr, "log", "exit with 1 if a failure is found"},
    Flag{"exit-code", nullptr, "triage",
         "exit with 1 if a failure is found; with --baseline, only if a crash is new or has returned"},
    Flag{"exit-code", nullptr, "probe", "exit with 1 if a probe does not pass"},
    Flag{"rules", "DIR", "log run probe triage explain rules mcp", "add the rule files in DIR; may be repeated"},
    Flag{"help", nullptr, "log run probe triage explain rules mcp", "show this help (also -h)"},
    Flag{"version", nullptr, "log", "show the version"},
};

struct Command {
  const char* name;
  const char* about;
  const char* usage;
  const char* closing;
};

constexpr std::array command_rows{
    Command{"log", "checkfail finds the first error in an ML crash log, says why it happened, and what to do.",
            "  checkfail [FILE...]           diagnose a log; standard input by default\n"
            "  checkfail run -- COMMAND...   run a command, and diagnose it if it fails\n"
            "  checkfail probe [ID...]       test this environment, without a log\n"
            "  checkfail triage PATH...      group many reports by cause\n"
            "  checkfail mcp                 serve these tools to a coding assistant\n"
            "  checkfail explain ID          show a cause, signature or probe in full\n"
            "  checkfail rules list          list the causes, signatures and probes\n"
            "  checkfail rules check [DIR]   check the rules, and run their examples\n"
            "  checkfail rules draft LOG...  draft a signature for an unrecognized error\n",
            "Examples:\n"
            "  python train.py 2>&1 | checkfail --tee\n"
            "  checkfail --format json logs/\n"
            "  checkfail --slurm-job 4410\n\n"
            "Each subcommand has its own help, such as `checkfail run --help`.\n"
            "Exit status: 0 if the analysis ran, 2 if it could not; see also --exit-code.\n"
            "`checkfail run` exits with its command's status.\n"},
    Command{"run",
            "Runs a command with its input, output and signals passed through. If it fails, checkfail probes the "
            "environment that it ran in, and reports on standard error.",
            "  checkfail run [OPTION...] -- COMMAND...\n",
            "Example:\n  checkfail run -- python train.py --epochs 3\n\nExit status: that of the command.\n"},
    Command{"probe",
            "Tests the driver, the CUDA libraries and the installed packages of this environment, and reports faults "
            "with their fixes. `checkfail rules list` shows the probes' ids; by default all are run.",
            "  checkfail probe [OPTION...] [ID...]\n",
            "Examples:\n  checkfail probe --python .venv/bin/python\n  checkfail probe --format json >probes.json\n"
            "  checkfail probe --slurm\n"},
    Command{
        "triage",
        "Groups many crash reports by cause. A path is a log, a directory or archive of logs, an issue export, or - "
        "for standard input.",
        "  checkfail triage [OPTION...] PATH...\n"
        "  checkfail triage [OPTION...] --slurm-job IDS [DIR...]\n"
        "  checkfail triage [OPTION...] --slurm [DIR...]\n",
        "Examples:\n  checkfail triage --format html logs/ >page.html\n"
        "  checkfail triage --baseline yesterday.json --exit-code logs/\n"
        "  checkfail triage --slurm --since 7d\n\n"
        "A DIR is searched for jobs' output that is not where Slurm's record says.\n"},
    Command{"mcp",
            "Serves the Model Context Protocol on standard input and output, with tools that diagnose a log or a job, "
            "probe the environment, look at a hung process and explain an id. A call cannot choose another environment "
            "than the one named here.",
            "  checkfail mcp [OPTION...]\n",
            "Example, as the command of an assistant's MCP server:\n  checkfail mcp --python .venv/bin/python\n"},
    Command{"explain", "Shows a cause, signature or probe in full. `checkfail rules list` shows their ids.",
            "  checkfail explain [OPTION...] ID\n", "Example:\n  checkfail explain build.cpu-only\n"},
    Command{"rules", "Lists, checks and drafts rules: the built-in ones, and your project's in .checkfail/.",
            "  checkfail rules list          list the causes, signatures and probes\n"
            "  checkfail rules check [DIR]   check the rules, and run their examples\n"
            "  checkfail rules draft LOG...  draft a signature for an unrecognized error\n",
            "Example:\n  checkfail rules draft crash.log >.checkfail/draft.toml\n\n--format applies to `rules list` "
            "only.\n"},
};

}  // namespace

const std::vector<std::string>& subcommands() {
  static const std::vector<std::string> names{"run", "probe", "triage", "explain", "rules", "mcp"};
  return names;
}

boost::program_options::options_description all_flags() {
  namespace po = boost::program_options;
  po::options_description all;
  for (const Flag& flag : flag_rows) {
    const std::string_view name = flag.name;
    if (all.find_nothrow(flag.name, false) != nullptr) continue;
    if (name == "rules") {
      all.add_options()(flag.name, po::value<std::vector<std::string>>());
    } else if (flag.value != nullptr) {
      all.add_options()(flag.name, po::value<std::string>());
    } else {
      all.add_options()(name == "help" ? "help,h" : flag.name, "");
    }
  }
  return all;
}

std::string help_text(const std::string& subcommand) {
  constexpr std::size_t about_column = 27;
  const auto named = std::ranges::find_if(command_rows, [&](const Command& row) { return row.name == subcommand; });
  const Command& command = named != command_rows.end() ? *named : command_rows[0];
  Page page({.width = 80});
  page.paragraph(command.about).gap().append("Usage:\n").append(command.usage).gap().append("Options:\n");
  for (const Flag& flag : flag_rows) {
    if (std::ranges::count(split(flag.commands, ' '), command.name) == 0) continue;
    page.put("  --").put(flag.name).put(" ").put(flag.value != nullptr ? flag.value : "");
    page.pad_to(about_column).paragraph(flag.about);
  }
  return page.gap().append(command.closing).text();
}

}  // namespace checkfail
