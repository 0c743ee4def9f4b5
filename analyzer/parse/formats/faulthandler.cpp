#include <algorithm>

#include "parse/format.h"

namespace checkfail {
namespace {

// The C stack follows the Python stack, and begins in the signal handler. What it adds is the part between that and
// the innermost Python frame.
void splice_c_stack(Event& event) {
  std::vector<Frame>& frames = event.frames;
  const auto c_stack = std::ranges::find_if(frames, &Frame::from_c_stack);
  if (c_stack == frames.end()) return;
  const auto handler_end =
      std::find_if(c_stack, frames.end(), [&](const Frame& frame) { return frame.library != c_stack->library; });
  const auto inner_end = std::find_if(handler_end, frames.end(),
                                      [](const Frame& frame) { return frame.function.starts_with("_PyEval_"); });
  std::vector<Frame> spliced(handler_end, inner_end);
  spliced.insert(spliced.end(), frames.begin(), c_stack);
  frames = std::move(spliced);
}

}  // namespace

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
                  {R"(^\s*Current thread's C stack trace \(most recent call first\))", Mark::stack},
                  {R"(^\s*(?:Extension modules: |Python runtime state: |<no Python frame>))", Mark::noise}},
      .native_frames =
          {R"re(^\s*(?P<c_stack>Binary file) "(?P<library>[^"]+)"(?:, at (?:\+0x(?P<offset>[0-9a-f]+)|(?P<function>[^\s+-]+)\S*))? \[0x[0-9a-f]+\])re"},
      .python_frames = {R"re(^\s*File "(?P<file>[^"]+)", line (?P<line>\d+) in (?P<function>\S+))re"},
      .finish = splice_c_stack,
  };
}

}  // namespace checkfail
