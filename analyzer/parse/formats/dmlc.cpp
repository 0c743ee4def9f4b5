#include "parse/format.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail {
namespace {

// A Python exception carries the C++ error with its header.
void read_dmlc_source(Event& event) {
  static const Pattern header(R"(\[\d\d:\d\d:\d\d\] (\S+:\d+): )");
  if (!event.source.empty() || !contains(event.message, "] ")) return;
  if (const Match match = header.find(event.message)) event.source = match[1];
}

}  // namespace

// dmlc-core's logging, which MXNet, XGBoost, TVM and DGL share.
Format dmlc_format() {
  return {
      .name = "dmlc",
      .triggers = {"[bt] (", "Stack trace", "An error occurred during the execution"},
      .line_starts = {R"(\[bt\] \(\d+\) )", R"(Stack trace(?: returned \d+ entries)?:)"},
      .headers =
          {R"(^\s*\[?\d\d:\d\d:\d\d\] (?:(?P<level>WARNING|INFO|DEBUG): )?(?P<source>(?:[A-Za-z]:\\[^:]+|\S+):\d+): ?)",
           R"(^(?P<source>\S+/logging\.h:\d+): )"},
      .header_use = HeaderUse::error_source,
      .markers =
          {{R"(^\s*Stack trace(?: returned \d+ entries)?:\s*$)", Mark::stack},
           {R"(^\s*(?:An error occurred during the execution of TVM|For more information, please see: https://tvm))",
            Mark::noise},
           {R"(^\s+at \S+:\d+$)", Mark::noise}},
      .native_frames =
          {R"(^\s*\[bt\] \(\d+\) (?P<library>[^\s(]+)\((?P<function>.*?)(?:\+0x[0-9a-f]+)?\) ?\[0x)",
           R"(^\s*\[bt\] \(\d+\) \d+ +(?P<library>\S+) +0x[0-9a-f]+ (?P<function>.*?)(?: \+ \d+)?$)",
           R"(^\s*\[bt\] \(\d+\) ?(?P<library>[^\s(]*))",
           R"(^ +\d+: (?P<function>(?:[\w<>:*& ]*\w::[\w~]|_Z|0x|operator|[A-Za-z_]\w*$).*))",
           R"re(^\s*File "(?P<file>[^"]+\.(?:cc|h|cu|cpp))", line (?P<line>\d+)(?:, in (?P<function>.*))?)re"},
      .finish = read_dmlc_source,
  };
}

}  // namespace checkfail
