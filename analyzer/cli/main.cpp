#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands.h"
#include "cli/help.h"
#include "job/signals.h"
#include "job/tee.h"
#include "report/console.h"
#include "text/strings.h"

namespace checkfail {
namespace {

// The process that writes to the pipe is visible only while it runs, so look for it first.
int diagnose_standard_input(const Options& options, std::optional<ino_t> pipe) {
  if (!pipe || options.no_probe) return diagnose_command(options, {"-"});
  Watcher watcher([&] { return writers_of(*pipe); }, nullptr);
  return diagnose_command(options, {"-"}, {&watcher});
}

void refuse_mistyped_subcommand(const std::vector<std::string>& words) {
  std::error_code error;
  if (std::filesystem::exists(words[0], error) || error) return;
  const std::string problem = "there is no subcommand or file '" + words[0] + "'";
  if (words[0] == "help" || words[0] == "version") {
    const bool of_subcommand = words.size() > 1 && std::ranges::count(subcommands(), words[1]) > 0;
    throw Error(
        fmt::format("{}; did you mean `checkfail {}--{}`?", problem, of_subcommand ? words[1] + " " : "", words[0]));
  }
  if (const std::string hint = suggestion(words[0], subcommands()); !hint.empty()) throw Error(problem + hint);
}

int dispatch(const std::vector<std::string>& arguments, std::optional<ino_t> pipe) {
  const Options options = parse_options(arguments);
  if (options.help || options.version) {
    print(options.help ? help_text(options.words.empty() ? "" : options.words[0])
                       : "checkfail " CHECKFAIL_VERSION "\n");
    return 0;
  }
  const std::vector<std::string>& words = options.words;
  if (options.tee && !words.empty() && words != std::vector<std::string>{"-"})
    throw Error("--tee reads standard input; leave out '" + words[0] + "'");
  if (options.pid != 0) return pid_command(options);
  if (!options.slurm_job.empty() && (words.empty() || words[0] != "triage")) return slurm_job_command(options);
  if (words.empty() || words == std::vector<std::string>{"-"}) return diagnose_standard_input(options, pipe);
  const std::vector<std::string> operands(words.begin() + 1, words.end());
  if (words[0] == "run") return run_command(options, operands);
  if (words[0] == "probe") return probe_command(options, operands);
  if (words[0] == "triage") return triage_command(options, operands);
  if (words[0] == "explain") return explain_command(options, operands);
  if (words[0] == "rules") return rules_command(options, operands);
  if (words[0] == "mcp") return mcp_command(options, operands);
  refuse_mistyped_subcommand(words);
  return diagnose_command(options, words);
}

int run(const std::vector<std::string>& arguments, std::optional<ino_t> pipe) {
  try {
    return dispatch(arguments, pipe);
  } catch (const std::bad_alloc&) {
    print_error("checkfail: out of memory; raise this process's limit (ulimit -v), or pass less input\n");
    return exit_trouble;
  } catch (const std::exception& error) {
    print_error("checkfail: " + collapse_space(error.what()) + "\n");
    return exit_trouble;
  }
}

}  // namespace
}  // namespace checkfail

int main(int argc, char** argv) {
  checkfail::take_over_signals();
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const auto pipe = checkfail::pipe_behind(STDIN_FILENO);
  // --tee is looked for before the flags are checked: a mistyped one must not kill the job that writes to us.
  const auto flags_end = std::find(arguments.begin(), arguments.end(), "--");
  const auto has = [&](const char* flag) { return std::find(arguments.begin(), flags_end, flag) != flags_end; };
  if (has("--tee") && !has("--help")) return checkfail::with_tee([&] { return checkfail::run(arguments, pipe); });
  return checkfail::run(arguments, pipe);
}
