#include "diagnose/frames.h"

#include <fmt/format.h>

#include <algorithm>

namespace checkfail {
namespace {

// The kind of frame rule that distinguishes installed code from the user's. Such frames are not folded.
constexpr std::string_view installed = "installed";

void borrow_frames(Event& origin, const std::vector<Event>& events) {
  constexpr std::int64_t max_gap_lines = 4;
  std::int64_t end = origin.last_line;
  for (const Event& next : events) {
    if (next.order <= origin.order || next.file != origin.file || next.rank != origin.rank) continue;
    if (next.first_line - end > max_gap_lines || (next.kind != EventKind::notice && next.kind != EventKind::stack))
      return;
    end = next.last_line;
    if (next.frames.empty()) continue;
    origin.frames = next.frames;
    origin.frames_omitted = next.frames_omitted;
    return;
  }
}

}  // namespace

void read_frames(Diagnosis& diagnosis, const std::vector<Event>& events, const Rulebook& book) {
  Event& origin = *diagnosis.origin;
  if (origin.frames.empty()) borrow_frames(origin, events);
  for (Frame& frame : origin.frames) {
    const std::string text = fmt::format("{} {}{}", frame.function, frame.file, frame.library);
    bool is_installed = false;
    for (const FrameRule& rule : book.frames) {
      if (!rule.pattern.matches(text)) continue;
      is_installed = is_installed || rule.kind == installed;
      if (rule.kind != installed && frame.folded.empty()) frame.folded = rule.kind;
    }
    if (!frame.folded.empty()) continue;
    if (!diagnosis.key_frame) diagnosis.key_frame = frame;
    if (!diagnosis.user_frame && frame.python && !is_installed) diagnosis.user_frame = frame;
  }
}

}  // namespace checkfail
