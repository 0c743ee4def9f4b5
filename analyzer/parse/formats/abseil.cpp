#include "parse/format.h"

namespace checkfail {

// Abseil logs in glog's format. Only its raw log and its signal handler differ.
Format abseil_format() {
  return {
      .name = "abseil",
      .triggers = {"RAW: ", "received at time="},
      .headers = {R"(^\[(?P<source>[\w./-]+ ?: ?\d+)\] RAW: )"},
      .openings = {{R"(\*\*\* (?P<signal>SIG[A-Z]+) received (?:at time=\d+|by PID))", EventKind::notice},
                   {R"(^Check \S.* failed: )", EventKind::check}},
      .markers = {{R"(^\s*@\s+\.\.\. and at least \d+ more frames)", Mark::noise},
                  {R"(^WARNING: (?:All log messages before absl|Logging before InitGoogle))", Mark::noise}},
  };
}

}  // namespace checkfail
