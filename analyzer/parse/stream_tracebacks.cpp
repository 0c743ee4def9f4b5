// The part of StreamParser that reads frames, and the lines between them.

#include <utility>

#include "parse/routine.h"
#include "parse/stream_parser.h"
#include "search/pattern.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr int most_foreign_lines = 12;
constexpr std::size_t longest_code = 300;

// CPython shows one line under a frame. IPython and rich number several, and point at one.
std::string_view failing_code(std::string_view body, bool after_frame) {
  static const Pattern pointed(R"(^(?:-+> *|(?:│ )?❱ *)\d+ (?:│| )*)");
  body = trim(body);
  if (body.empty() || is_digit(body.front())) return {};
  if (is_word(body.front())) return after_frame ? body : std::string_view();
  const Match match = pointed.find(body);
  if (!match) return {};
  body.remove_prefix(match.end());
  return trim(body.substr(0, body.find("│")));
}

// After frames, an exception's type can be any name.
std::optional<FoundOpening> exception_after_frames(std::string_view body) {
  static const Pattern named(
      R"(^((?:[a-z_]\w*\.)+\w+|_?[A-Z][a-z]+(?:[A-Z]\w*)+|Empty|Full|error|[A-Z]{2,}[a-z]\w*)(?:: |:?$))");
  const Match match = named.find(body);
  if (!match) return std::nullopt;
  return FoundOpening{
      Event{.kind = EventKind::exception, .message = std::string(trim(body)), .exception_type = std::string(match[1])},
      Extent::paragraph};
}

}  // namespace

void StreamParser::begin_traceback(const Line& line, const Record& record) {
  // A traceback that a message introduces holds the real error. So does one that names itself the original.
  bool nested = false;
  if (open_ && open_->event.kind != EventKind::notice) {
    const bool same_line = open_->event.last_line == line.number && open_->frames.empty();
    const std::string_view start = trim(record.body);
    const bool introduced = start.starts_with("Original") || trim(open_->event.message).ends_with(',');
    nested = message_is_waiting() || (open_->taking_text && introduced) ||
             (same_line && trim(open_->event.message).size() < 40);
    open_->event.wraps = open_->event.wraps || nested;
  }
  // A nested traceback carries on from the frames of the one around it.
  FrameList outer = nested && open_->leading_reversed ? open_->leading : FrameList();
  const bool logged = !nested && (previous_line_warned_ || record.severity >= Severity::warning);
  close_event();
  if (traceback_ && traceback_->headed && !traceback_->aside && line.number - traceback_->place.last_line <= 1)
    return;  // Another process's.
  abandon_traceback();

  traceback_.emplace(std::move(outer));
  locate(traceback_->place, line, record);
  traceback_->place.handled = next_is_chained_ ? last_was_handled_ : logged;
  traceback_->logger = logger_of(record);
  traceback_->excerpt = trim(record.body);
  traceback_->indent = indent_of(without_bars(record.body));
  traceback_->headed = true;
  last_event_line_ = line.number;
}

void StreamParser::on_frame(FoundFrame found, const Line& line, const Record& record) {
  last_event_line_ = line.number;
  if (open_ && open_->in_inset) return;

  // Python's frames come before their message, except in faulthandler's dumps.
  const bool dumped =
      open_ && open_->event.kind != EventKind::exception && !open_->taking_text && !contains(record.body, ", in ");
  if (open_ && (found.frame.python ? dumped : !traceback_ || traceback_->place.last_line < open_->event.line)) {
    if (!open_->muted) open_->frames.add(std::move(found.frame));
    open_->taking_text = false;
    open_->idle_lines = 0;
    open_->event.last_line = line.number;
    return;
  }

  if (!traceback_) {
    begin_traceback(line, record);
    traceback_->headed = false;
    traceback_->excerpt.clear();
    traceback_->indent = std::max<std::size_t>(traceback_->indent, 2) - 2;
    traceback_->outermost_first =
        found.frame.python && !contains(record.body, std::to_string(found.frame.line) + " in ");
  }
  close_event();
  constexpr std::size_t excerpt_frames = 8;
  if (traceback_->outermost_first) {
    traceback_->excerpt = clip(trim(record.body), longest_message / excerpt_frames);
    traceback_->place.line = line.number;
  } else if (traceback_->frames.size() < excerpt_frames) {
    traceback_->excerpt.append(traceback_->excerpt.empty() ? "" : "\n")
        .append(clip(trim(record.body), longest_message / excerpt_frames));
  }
  if (!traceback_->aside) traceback_->frames.add(std::move(found.frame));
  traceback_->place.last_line = line.number;
  traceback_->place.code.clear();
  traceback_->after_frame = true;
  traceback_->foreign_lines = 0;

  // Where newlines were lost, the exception is on the line of the last frame.
  if (found.rest.empty()) return;
  if (auto opening = find_opening(found.rest); opening && opening->event.kind == EventKind::exception) {
    open(std::move(opening->event), opening->extent, line, record);
  }
}

bool StreamParser::on_traceback_line(const Line& line, const Record& record) {
  if (next_is_summary_) {
    next_is_summary_ = false;
    auto opening = find_opening(record.body);
    Event event{.kind = EventKind::exception, .message = std::string(trim(record.body))};
    if (opening) event.exception_type = opening->event.exception_type;
    open(std::move(event), Extent::paragraph, line, record);
    open_->to_its_source = true;
    return true;
  }
  if (open_ && open_->in_inset) {
    open_->in_inset = indent_of(record.body) > 0;
    open_->after_blank = false;
    return open_->in_inset;
  }
  if (!traceback_) return false;

  const bool after_frame = std::exchange(traceback_->after_frame, false);
  const bool own = !record.has_header || logger_of(record) == traceback_->logger || record.format == "python";
  const std::string_view body = without_bars(record.body);
  // A paste often loses the indentation of its first line, or gains some on its last.
  const bool indented = indent_of(body) > traceback_->indent && !record.has_header;
  auto opening = own ? find_opening(body) : std::nullopt;
  const bool whole_line = opening && trim(opening->lead).empty();
  // Workers that die together write one's exception straight after another's source line.
  const bool spliced = opening && !whole_line && !opening->event.exception_type.empty() &&
                       contains(body, ")" + opening->event.exception_type + ": ");
  if (opening && opening->event.kind == EventKind::exception &&
      (spliced || (whole_line && (!indented || !after_frame || contains(body, ": "))))) {
    open(std::move(opening->event), opening->extent, line, record);
    return true;
  }
  if (own && !indented && !traceback_->frames.empty() &&
      !(opening && whole_line && opening->event.kind == EventKind::notice)) {
    if (auto named = exception_after_frames(trim(body))) {
      open(std::move(named->event), named->extent, line, record);
      return true;
    }
  }
  const bool native_message = opening && opening->event.kind == EventKind::check && !is_source_code(body);
  if (own && !native_message && !(open_ && open_->taking_text) &&
      (indent_of(body) > traceback_->indent || is_source_code(body)) && record.format != "python") {
    if (const std::string_view code = failing_code(body, after_frame); !code.empty())
      traceback_->place.code = clip(code, longest_code);
    last_event_line_ = traceback_->place.last_line = line.number;
    return true;
  }
  if (record.format == "python" && record.severity == Severity::error) {  // pytest's account of a bare assert.
    open({.kind = EventKind::exception, .message = std::string(trim(body)), .exception_type = "AssertionError"},
         Extent::paragraph, line, record);
    return true;
  }
  if (++traceback_->foreign_lines > most_foreign_lines || is_prompt(record.text)) abandon_traceback();
  return false;
}

void StreamParser::abandon_traceback() {
  if (!traceback_) return;
  Traceback traceback = std::move(*traceback_);
  traceback_.reset();
  // A header alone may be a heading, and a lone frame a person's pointer.
  const bool python_header = contains(traceback.excerpt, "Traceback") || contains(traceback.excerpt, "Check failure");
  const std::size_t fewest = !traceback.headed ? 2 : python_header ? 0 : 1;
  if (traceback.aside || traceback.frames.size() < fewest) return;
  Event event = std::move(traceback.place);
  event.kind = EventKind::stack;
  event.message = std::move(traceback.excerpt);
  event.ignored = next_is_ignored_;
  traceback.frames.move_to(event, traceback.outermost_first);
  listener_.event(std::move(event));
}

}  // namespace checkfail
