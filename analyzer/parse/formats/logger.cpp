#include "parse/format.h"

namespace checkfail {

// Python's logging, its many relatives, and the plain "error:" of command-line tools.
Format logger_format() {
  const std::string time =
      R"((?:(?:\d{4}[-/]|\d\d/)?\d\d[-/]\d\d[ T_-]+)?\d\d:\d\d:\d\d(?:[.,:-]\d+)?(?:Z| ?[+-]\d\d:?\d\d)?)";
  const std::string level = "(?P<level>TRACE|DEBUG|INFO|NOTICE|WARNING|WARN|ERROR|CRITICAL|FATAL)";
  const std::string place =
      R"((?: *\[(?P<source>[\w./-]+:\d+)(?::\w+)?\]| *(?P<source>[\w./-]+\.py:\d+)\]| *\| [\w.<>]+:[\w<>]+:\d+ -| (?P<source>\w+\.py:\d+) --)?)";
  return {
      .name = "logger",
      .triggers = {"ERROR", "FATAL", "CRITICAL", "error:", "Error :", "error   :", " occurred", "[error]", "[error ",
                   "[Error]", "): error ", "CMake Error", "Uncaught", "Unhandled", "fatal"},
      .headers =
          {
              // Ray.
              R"(^\[(?P<time>[\d-]+ [\d:,]+) (?P<level>[IWEC]) (?P<pid>\d+) \d+\] (?:\(\w+\) )?(?P<source>\S+:\d+): )",
              // Optuna and Jupyter.
              R"(^\[(?P<level>[DIWEC]) (?P<time>[\d-]+ [\d:,.]+)(?: \w+)?\] )",
              // Celery.
              R"(^\[(?P<time>[\d-]+ [\d:,]+): )" + level + R"(/[\w:-]+\] )",
              // logfmt, and UCX.
              R"(^time=\S+ level=)" + level + R"( (?:source=(?P<source>\S+) )?)",
              R"(^\[[\d.]+\] \[(?P<host>[\w.-]+):(?P<pid>\d+) *:\w+\] +(?P<source>\S+:\d+) +(?P<keep>UCX +)" + level +
                  " +)",
              // FastChat's logger, whose levels for redirected output say only which stream it was.
              R"(^(?P<time>[\d-]+ [\d:]+) \| (?:ERROR \| stderr|INFO \| stdout) \| ?)",
              // The level first: "ERROR:root:", "ERROR 04-16 12:12:41 [core.py:396]", "[ ERROR ]".
              R"(^(?:LAUNCH )?)" + level + R"(:[a-z_][\w.]*:)",
              R"(^(?:LAUNCH )?(?:\[ ?)?)" + level + R"((?: ?\]|:)? +\[?(?P<time>)" + time + R"()\]?)" + place + " ?",
              R"(^ ?(?:\[ ?)" + level + R"((?:\|(?P<source>[\w.]+:\d+))? ?\]:?|)" + level + R"((?::| +[-|])))" + " ?",
              // The time first, then up to three fields, then the level.
              R"(^\[?(?P<time>)" + time + R"()\]?(?:[ |:-]*(?:\[[^\]]+\]|[\w.]+[ :])){0,3}?[\t |:-]*\[? ?)" + level +
                  R"(\b *\]?)" + place + R"((?: *[|:-])? ?)",
              R"(^\[(?P<time>)" + time +
                  R"()\] (?:\[[^\]]{1,60}\] )*?\[(?P<level>info|debug|warning|error|critical)\] )",
              // structlog, and Rich when the time is that of the line before.
              R"(^(?P<time>)" + time + R"() \[(?P<level>info|debug|warning|error|critical) *\] )",
              R"(^ {11,29}(?:(?P<level>DEBUG|ERROR) {4}|(?P<level>INFO) {5}|(?P<level>WARNING) {2}|(?P<level>CRITICAL) ))",
              R"(^\[(?P<level>[Ee]rror)\] )",
              R"(^\[?(?P<time>\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:[.,]\d+)?)\]?:? )",
          },
      .header_use = HeaderUse::application_log,
      .openings =
          {{R"(^\s*(?:\S.{0,200}\(\d+\): (?:fatal )?error [A-Z]+\d+:|CMake Error\b|(?:nvcc|ptxas|nvlink)(?: \S+, line \d+;)? (?:fatal|error) +:))",
            EventKind::error},
           {R"(^\s*(?:[\w./\\:+()-]+: ?)?(?:fatal error|[Ff]atal|FATAL ERROR|LLVM ERROR) *: +\S)", EventKind::fatal},
           {R"(^\s*(?:(?:[\w./\\:+()-]+: ?)?(?:[A-Za-z]+ )?(?:[Ee]rror|ERROR) ?: +[^\s\d\[]|Error: \[|(?:An? (?:unexpected )?[Ee]rror|Error|An exception|Exception) (?:has )?occurred\b.*:|Un(?:caught|handled) [Ee]xception\b.*: ))",
            EventKind::error}},
  };
}

}  // namespace checkfail
