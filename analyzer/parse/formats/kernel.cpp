#include "parse/format.h"

namespace checkfail {

// The Linux kernel's log, including the NVIDIA driver's messages.
Format kernel_format() {
  return {
      .name = "kernel",
      .triggers = {"NVRM: ", "Killed process", "Kill process", "oom-killer", "segfault at", "trap invalid opcode",
                   "SXid", "BUG: "},
      .headers = {R"(^(?P<keep>NVRM: ))", R"(^kern: *\w+: \[[^\]]+\]: )"},  // The second is Talos Linux.
      .openings = {{R"((?:NVRM: Xid|SXid) \()", EventKind::error},
                   {R"((?:Memory cgroup out|Out) of memory: Kill(?:ed)? process (?P<pid>\d+))", EventKind::notice},
                   {R"(^BUG: (?:unable to handle|kernel NULL pointer|soft lockup))", EventKind::error},
                   {R"(\S+ invoked oom-killer)", EventKind::notice},
                   {R"(\S+\[(?P<pid>\d+)\]:? (?:segfault at|trap invalid opcode) )", EventKind::notice}},
  };
}

}  // namespace checkfail
