#include "parse/format.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail {
namespace {

// ORT_THROW puts its file and the whole signature of its function before the reason.
void move_place_to_source(Event& event) {
  if (!contains(event.message, "onnxruntime")) return;
  static const Pattern place(
      R"((?P<source>(?:\b[A-Z]:)?[\w./\\-]*onnxruntime[\w./\\-]*\.(?:cc|h|cu):\d+) (?:[\w:<>*&, ]+\([^()]*\)(?: const)?(?: \[with [^\]]*\])? )?)");
  const Match match = place.find(event.message);
  if (!match) return;
  event.source = match.named("source");
  event.message = place.replace_all(event.message, " ");
}

}  // namespace

Format onnxruntime_format() {
  return {
      .name = "onnxruntime",
      .triggers = {"[E:onnxruntime", "[F:onnxruntime", "[ONNXRuntimeError]"},
      .line_starts = {R"(\d{4}-\d\d-\d\d [\d:.]+ \[[IWEF]:onnxruntime:)"},
      .headers =
          {R"(^\s*(?:(?P<time>\d{4}-\d\d-\d\d [\d:.]+) )?\[(?P<level>[VIWEF]):onnxruntime:[^,\]]*, (?P<source>\S+:\d+)[^\]]*\] ?)"},
      .openings = {{R"((?:(?P<type>[\w.]+): )?\[ONNXRuntimeError\] ?: ?\d+)", EventKind::exception, Extent::paragraph}},
      .finish = move_place_to_source,
  };
}

}  // namespace checkfail
