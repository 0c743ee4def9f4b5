#include "diagnose/frames.h"

#include <fmt/format.h>

#include <algorithm>

#include "rulebook/owners.h"

namespace checkfail {
namespace {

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

// The rules name a package by its module. Its distribution may have another name, and a known version.
CodeOwner with_release(CodeOwner owner, const Context& context) {
  if (owner.kind != OwnerKind::package || owner.name.empty()) return owner;
  owner.name = context.look_up("package-of", owner.name).value_or(owner.name);
  owner.version = context.look_up("installed-version", owner.name).value_or("");
  return owner;
}

std::string folded_as(const Frame& frame, const Rulebook& book) {
  const std::string text = fmt::format("{} {}{}", frame.function, frame.file, frame.library);
  const auto rule = std::ranges::find_if(
      book.frames, [&](const FrameRule& it) { return it.kind != installed_frames && it.pattern.matches(text); });
  if (rule != book.frames.end()) return rule->kind;
  return frame.owner.kind == OwnerKind::debugger ? "debugger" : "";
}

}  // namespace

void read_frames(Diagnosis& diagnosis, const std::vector<Event>& events, const Context& context) {
  Event& origin = *diagnosis.origin;
  if (origin.frames.empty()) borrow_frames(origin, events);
  for (Frame& frame : origin.frames) {
    if (frame.python && frame.owner.kind == OwnerKind::unknown)
      frame.owner = with_release(owner_of(frame.file, context), context);
    frame.folded = folded_as(frame, *context.book);
    if (!frame.folded.empty()) continue;
    if (!diagnosis.key_frame) diagnosis.key_frame = frame;
    if (!diagnosis.user_frame && frame.owner.kind == OwnerKind::project) diagnosis.user_frame = frame;
  }
  if (const Frame* frame = responsible_frame(origin, context)) diagnosis.raised_by = frame->owner;
}

}  // namespace checkfail
