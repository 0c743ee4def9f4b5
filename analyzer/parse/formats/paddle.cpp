#include "parse/format.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail {
namespace {

// An enforce message ends with where it was raised: " at (path/file.cc:69)", or " at [path/file.cc:69]" in Fluid.
void read_paddle_source(Event& event) {
  static const Pattern place(R"((?:\(at |\sat [(\[])(\S+\.(?:cc|cu|h):\d+)[)\]])");
  if (!event.source.empty() || !contains(event.message, "at ")) return;
  if (const Match match = place.find(event.message)) event.source = match[1];
}

}  // namespace

// Paddle's enforce blocks.
Format paddle_format() {
  return {
      .name = "paddle",
      .triggers = {"Error Message Summary", "C++ Call", "C++ Traceback", "EnforceNotMet", "[F  ", "[F 1", "[E  ",
                   "[E 1"},
      .line_starts = {R"(Error Message Summary:)", R"(C\+\+ Traceback \(most recent call last\):)"},
      // Paddle Lite: "[F  4/11 15:16: 2.660 ...lite/core/kernel.cc:44 GetInputDeclType] ".
      .headers = {R"(^\[(?P<level>[IWEF]) +\d+/ ?\d+ +\d+: ?\d+: ?\d+\. *\d+ (?P<source>\S+:\d+) [^\]]*\] ?)"},
      .openings = {{R"((?:[\w.]+\.)?EnforceNotMet: )", EventKind::exception, Extent::paragraph}},
      .markers = {{R"(^\s*C\+\+ Traceback \(most recent call last\))", Mark::traceback},
                  {R"(^\s*C\+\+ Call Stacks)", Mark::leading_stack},
                  {R"(^\s*(?:PaddlePaddle )?Call Stacks:)", Mark::stack},
                  {R"(^\s*Python Call ?[Ss]tacks)", Mark::aside},
                  {R"(^\s*(?:Error Message Summary:|C\+\+ Callstacks:))", Mark::summary},
                  {R"(^\s*No stack trace in paddle)", Mark::noise}},
      .cues = {{R"(\bat [(\[]?\S+:\d+[)\]]|\[SignalInfo: )", Cue::end_of_summary}},
      .native_frames =
          {R"(^\s*\d{1,2} +(?:0x[0-9a-f]+p(?: +(?P<function>.*?)(?: \+ \d+)?)?|(?P<function>(?:[\w<>:*&, ]*\w::[\w~]|\w+\().*))$)"},
      .finish = read_paddle_source,
  };
}

}  // namespace checkfail
