#include "parse/format.h"

namespace checkfail {

// NCCL prints its errors at the level WARN, and the reason for a failed collective is nowhere else.
Format nccl_format() {
  const std::string writer = R"((?:\[[\d :-]+\] )?(?:(?P<host>[\w.-]+):(?P<pid>\d+):\d+ \[\d+\] )?)";
  return {
      .name = "nccl",
      .triggers = {" WARN "},
      .headers = {R"(^\s*)" + writer +
                      R"((?:(?P<source>\S+:\d+) (?:\(\w+\) )?)?NCCL (?:(?P<error>WARN)|(?P<level>INFO)) )",
                  // Before 2.3 these lines did not include "NCCL".
                  R"(^\s*(?P<host>[\w.-]+):(?P<pid>\d+):\d+ \[\d+\] (?P<source>\S+:\d+) (?P<error>WARN) )"},
  };
}

}  // namespace checkfail
