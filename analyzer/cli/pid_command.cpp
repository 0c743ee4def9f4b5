#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.h"
#include "collect/collector.h"
#include "collect/dump_collector.h"
#include "engine/engine.h"
#include "live/processes.h"
#include "live/sampler.h"
#include "report/console.h"
#include "stacks/sample_json.h"

namespace checkfail {

int pid_command(const Options& options) {
  const Rulebook book = open_rulebook(options.rule_folders);
  if (read_proc(options.pid, "stat").empty())
    throw Error(
        fmt::format("there is no process {} on this machine; `pgrep -af python` lists the Python ones", options.pid));
  const std::vector<ProcessSample> samples = Sampler(book).sample_repeatedly([&] { return process_tree(options.pid); });
  if (std::ranges::count(samples, options.pid, &ProcessSample::pid) < samples_for_a_verdict)
    throw Error(fmt::format("process {} has ended; pass its log to checkfail", options.pid));
  if (options.format == OutputFormat::jsonl) {
    print(to_json_lines(samples));
    return 0;
  }
  Findings findings{.empty = false};
  add_job_state(findings, state_of(samples, Context(book)), make_matcher(book));
  return print_diagnosis(diagnose(book, findings).diagnosis, options, false);
}

}  // namespace checkfail
