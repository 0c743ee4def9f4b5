#include "parse/format.h"

namespace checkfail {

// Python's own report of a fatal signal.
Format faulthandler_format() {
  return {
      .name = "faulthandler",
      .triggers = {"Fatal Python error", "Windows fatal exception"},
      .openings =
          {{R"(Fatal Python error: (?P<signal>Segmentation fault|Aborted|Bus error|Illegal instruction|Floating.point exception))",
            EventKind::notice},
           {R"(Fatal Python error: )", EventKind::fatal},
           {R"(Windows fatal exception: (?:code (?P<code>0x[0-9a-f]{8}))?)", EventKind::notice}},
      .markers = {{R"(^\s*(?:Current thread 0x[0-9a-f]+(?: \[[^\]]*\])?|Stack) \(most recent call first\))",
                   Mark::own_stack},
                  {R"(^\s*Thread 0x[0-9a-f]+(?: \[[^\]]*\])? \(most recent call first\))", Mark::other_stack},
                  {R"(^\s*(?:Extension modules: |Python runtime state: |<no Python frame>))", Mark::noise}},
      .python_frames = {R"re(^\s*File "(?P<file>[^"]+)", line (?P<line>\d+) in (?P<function>\S+))re"},
  };
}

}  // namespace checkfail
