#include "parse/format.h"

namespace checkfail {

// What torchrun and the launchers of DeepSpeed and Paddle report about their workers.
Format launcher_format() {
  return {
      .name = "launcher",
      .triggers = {"exitcode", "closing signal", "death signal", "received by PID", "exits with return code",
                   "status failed cmd"},
      .openings =
          {{R"(failed ?\(exitcode: ?(?P<code>-?\d+)\)(?: local_rank: (?P<rank>\d+))?(?: \(pid: (?P<pid>\d+)\))?)",
            EventKind::notice},
           {R"(^\s*exitcode *: *(?P<code>-?[1-9]\d*)(?: \(pid: (?P<pid>\d+)\))?)", EventKind::notice},
           {R"(Sending process (?P<pid>\d+) closing signal (?P<signal>SIG[A-Z]+))", EventKind::notice},
           {R"(Received (?:Signals\.)?(?P<signal>\w+) death signal)", EventKind::notice},
           {R"(^\s*traceback : (?P<message>Signal (?P<signal>\d+) .* by PID (?P<pid>\d+)))", EventKind::notice},
           {R"(exits with return code = (?P<code>-?[1-9]\d*))", EventKind::notice},
           {R"(Container rank (?P<rank>\d+) status failed cmd .*?(?P<message>code (?P<code>-?\d+) log))",
            EventKind::notice}},
      .markers =
          {{R"(^\s*(?:host +: (?P<host>\S+)|rank +: (?P<rank>\d+) \(local_rank: \d+\))\s*$)", Mark::subject},
           {R"(^\s*(?:time +: \d{4}-|error_file: |traceback : (?:To enable|Signal 15 )|\[\d+\]:$|Failures:$|<NO_OTHER_FAILURES>|Root Cause \(first))",
            Mark::noise}},
  };
}

}  // namespace checkfail
