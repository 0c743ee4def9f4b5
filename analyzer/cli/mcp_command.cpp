#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "cli/commands.h"
#include "cli/probing.h"
#include "mcp/server.h"
#include "report/console.h"

namespace checkfail {

int mcp_command(const Options& options, const std::vector<std::string>& operands) {
  if (!operands.empty()) throw Error("`checkfail mcp` takes no files; its client names them");
  if (options.try_fixes || options.no_probe || !options.saved_probes.empty())
    throw Error("`checkfail mcp` cannot be used with --try, --no-probe or --probes; see `checkfail mcp --help`");
  // A mistake in the client's configuration should show now, and not in every reply.
  open_rulebook(options.rule_folders);
  if (options.via.empty()) chosen_environment(options);

  mcp::Settings settings{.program = std::filesystem::read_symlink("/proc/self/exe"),
                         .probe_flags = {fmt::format("--probe-timeout={}", options.probe_time_limit.count())},
                         .probing_time = time_limits_in_all * options.probe_time_limit};
  for (const std::string& flag : environment_flags(options))
    (flag.starts_with("--rules=") ? settings.rule_flags : settings.probe_flags).push_back(flag);
  if (isatty(STDIN_FILENO) != 0)
    print_error("checkfail: waiting for a client's messages; add this command to your assistant's MCP servers\n");
  mcp::serve(settings, CHECKFAIL_VERSION);
  return 0;
}

}  // namespace checkfail
