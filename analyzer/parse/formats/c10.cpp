#include "parse/format.h"

namespace checkfail {

// PyTorch's and Caffe2's C++ core.
Format c10_format() {
  const std::string stamp = R"((?P<level>[IWEF])(?:(?P<time>\d{3,4} \d\d:\d\d:\d\d[.\d]*))? (?P<source>\S+:\d+)\] )";
  return {
      .name = "c10",
      .triggers = {"[E ", "[F ", "[E1", "[E2", "[E3", "[E4", "[E5", "[E6", "[E7", "[E8", "[E9", "frame #",
                   "ASSERT FAILED", "[enforce fail"},
      .line_starts = {R"((?:\[rank\d+\]:)?\[[IWEF](?:\d{3,4} [\d:.]+)? \S+:\d+\] )", R"(frame #\d+: )",
                      R"(Exception raised from \S+ at )"},
      .headers = {R"(^\s*\[)" + stamp + R"((?:\[(?:PG [^\]]*)?Rank (?P<rank>\d+)\] +)?)",
                  // TORCH_LOGS' verbose level shows exceptions that are caught.
                  R"(^(?P<silent>V)\d{4} \d\d:\d\d:\d\d\.\d+ )"},
      .openings = {{R"(\[enforce fail at (?P<source>\S+:\d+)\])", EventKind::check, Extent::paragraph},
                   {R"(^.*INTERNAL ASSERT FAILED)", EventKind::check, Extent::paragraph}},
      .markers = {{R"(^\s*Exception raised from .* \(most recent call first\):|^\s*C\+\+ CapturedTraceback:)",
                   Mark::stack},
                  {R"(^\s*<omitting python frames>)", Mark::noise},

                  {R"(Traceback of forward call that caused the error:|^\s*Traceback of TorchScript)", Mark::aside}},
      .native_frames =
          {R"(^\s*frame #\d+: (?P<function><unknown function>) \+ 0x(?P<offset>[0-9a-f]+) \(0x[0-9a-f]+ in (?P<library>[^)]*)\)\s*$)",
           R"(^\s*frame #\d+: (?P<function>.*?)(?: \+ (?:0x[0-9a-f]+|\d+))?(?: \(0x[0-9a-f]+ in (?P<library>[^)]*)\)?)?\s*$)"},
  };
}

}  // namespace checkfail
