// The part of StreamParser that reads frames, and the lines between them.

#include <algorithm>
#include <utility>

#include "parse/stream_parser.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr int max_foreign_lines = 12;
constexpr std::size_t max_code_bytes = 300;
constexpr std::size_t max_words_bytes = 1000;

// CPython shows one line under a frame. IPython and rich number several, and point at one.
std::string_view failing_code(std::string_view body, bool after_frame) {
  body = trim(body);
  if (body.empty() || is_digit(body.front())) return {};
  if (is_word(body.front()) || contains("([{<@\"'", body.substr(0, 1))) return after_frame ? body : std::string_view();
  const Match match = find_cue(Cue::failing_line, body);
  if (!match) return {};
  body.remove_prefix(match.end());
  return trim(body.substr(0, body.find("│")));
}

// After frames, an exception's type can be any name.
std::optional<FoundOpening> exception_after_frames(std::string_view body) {
  const Match match = find_cue(Cue::exception_name, body);
  if (!match) return std::nullopt;
  return FoundOpening{
      Event{.kind = EventKind::exception, .message = std::string(trim(body)), .exception_type = std::string(match[1])},
      Extent::paragraph};
}

}  // namespace

void StreamParser::remember_words(const Line& line, const Record& record) {
  previous_words_.text.assign(trim(record.body).substr(0, max_words_bytes));
  previous_words_.line = line.number;
}

// Programs that catch an exception print it just before its traceback, and some wrappers print one in a form of their
// own after the frames. Either is the error, if the traceback turns out to have no last line.
void StreamParser::offer_words(const Words& words) {
  if (!listener_.is(LineKind::failure, words.text) || listener_.is(LineKind::prose, words.text)) return;
  if (!listener_.is(LineKind::source_code, words.text) && !find_mark(words.text)) traceback_->words = words;
}

void StreamParser::begin_traceback(const Line& line, const Record& record) {
  // A traceback that a message introduces contains the real error, as does one labelled "Original Traceback".
  bool nested = false;
  if (open_ && open_->event.kind != EventKind::notice) {
    const bool same_line = open_->event.last_line == line.number && open_->frames.empty();
    const bool introduced = find_cue(Cue::original_traceback, record.body) || trim(open_->event.message).ends_with(',');
    nested = message_is_waiting() || (open_->takes_text() && introduced) ||
             (same_line && trim(open_->event.message).size() < 40);
    open_->event.wraps = open_->event.wraps || nested;
  }
  // A nested traceback carries on from the frames of the one around it.
  FrameList outer = nested && open_->leading_order == FrameOrder::outermost_first ? open_->leading : FrameList();
  const bool logged = !nested && (previous_line_warned_ || record.severity >= Severity::warning);
  // A warning's "retrying" would not do, since the last attempt's uncaught traceback follows one too.
  const bool excused = logged && open_ && open_->event.severity == Severity::error && open_->event.handled;
  close_event();
  if (traceback_ && traceback_->kind == Traceback::Kind::headed && line.number - traceback_->place.last_line <= 1)
    return;  // This header is from another process.
  abandon_traceback();

  traceback_.emplace(std::move(outer));
  locate(traceback_->place, line, record);
  traceback_->place.handled = next_ == Next::chained ? last_exception_.handled : logged;
  traceback_->place.excused = excused;
  traceback_->uncaught = !traceback_->place.handled && find_cue(Cue::hook_header, record.body);
  traceback_->logger = logger_of(record);
  traceback_->excerpt = trim(record.body);
  traceback_->indent = indent_of(without_bars(record.body));
  last_event_line_ = line.number;
  if (line.number - previous_words_.line <= 2) offer_words(previous_words_);
  if (const Match typed = find_cue(Cue::type_in_header, traceback_->excerpt))
    traceback_->stated_type = {std::string(typed[1]), line.number};
}

void StreamParser::on_frame(FoundFrame found, const Line& line, const Record& record) {
  last_event_line_ = line.number;
  if (open_ && open_->phase == Open::Phase::inset) return;

  // Python's frames come before their message, except in faulthandler's dumps.
  const bool dumped = open_ && open_->event.kind != EventKind::exception && !open_->takes_text() &&
                      !find_cue(Cue::traceback_frame, record.body);
  const bool announced = open_ && open_->frames_order == FrameOrder::outermost_first;
  if (open_ &&
      (found.frame.python ? dumped || announced : !traceback_ || traceback_->place.last_line < open_->event.line)) {
    if (open_->phase != Open::Phase::foreign_frames) {
      open_->frames.add(std::move(found.frame));
      open_->phase = Open::Phase::frames;
    }
    open_->idle_lines = 0;
    open_->event.last_line = line.number;
    return;
  }

  if (!traceback_) {
    begin_traceback(line, record);
    traceback_->kind = Traceback::Kind::headless;
    traceback_->excerpt.clear();
    traceback_->indent = std::max<std::size_t>(traceback_->indent, 2) - 2;
    const bool in_dump = contains(record.body, std::to_string(found.frame.line) + " in ");
    traceback_->order = found.frame.python && !in_dump ? FrameOrder::outermost_first : FrameOrder::innermost_first;
  }
  close_event();
  constexpr std::size_t excerpt_frames = 8;
  if (traceback_->order == FrameOrder::outermost_first) {
    traceback_->excerpt = clip(trim(record.body), max_message_bytes / excerpt_frames);
    traceback_->place.line = line.number;
  } else if (traceback_->frames.size() < excerpt_frames) {
    traceback_->excerpt.append(traceback_->excerpt.empty() ? "" : "\n")
        .append(clip(trim(record.body), max_message_bytes / excerpt_frames));
  }
  if (traceback_->kind != Traceback::Kind::aside) traceback_->frames.add(std::move(found.frame));
  traceback_->place.last_line = line.number;
  traceback_->place.code.clear();
  traceback_->phase = Traceback::Phase::source_line;
  traceback_->foreign_lines = 0;

  // Where newlines were lost, the exception is on the line of the last frame.
  if (found.rest.empty()) return;
  if (auto opening = find_opening(found.rest); opening && opening->event.kind == EventKind::exception) {
    open(std::move(*opening), line, record);
  }
}

// Python 3.11 and later underline the part of a source line that failed. A paste can shift the underline, so it counts
// only if it cuts no word. Its columns are characters, which are bytes only in ASCII.
void StreamParser::on_carets(const Line& line, const Record& record) {
  if (!traceback_ || traceback_->kind == Traceback::Kind::aside || traceback_->code_line + 1 != line.number) return;
  const std::string_view body = without_bars(record.body);
  const std::string_view carets = trim(body);
  const std::string_view code = traceback_->place.code;
  if (carets.find_first_not_of("^~") != std::string_view::npos || indent_of(body) < traceback_->code_column) return;
  const std::size_t begin = indent_of(body) - traceback_->code_column;
  const std::size_t end = begin + carets.size();
  if (end > code.size() || std::ranges::any_of(code, [](char c) { return static_cast<unsigned char>(c) > 0x7F; }))
    return;
  const auto cuts_word = [&](std::size_t at) {
    return at > 0 && at < code.size() && is_word(code[at - 1]) && is_word(code[at]);
  };
  if (!cuts_word(begin) && !cuts_word(end)) traceback_->frames.set_marked(code.substr(begin, carets.size()));
}

// Returns whether the line is the exception that ends the open traceback.
bool StreamParser::open_exception_after_frames(std::optional<FoundOpening>& opening, bool after_frame, const Line& line,
                                               const Record& record) {
  if (!traceback_) return false;
  const std::string_view body = without_bars(record.body);
  // A paste often loses the indentation of its first line, or gains some on its last.
  const bool indented = indent_of(body) > traceback_->indent && !record.has_header;
  const bool whole_line = opening && trim(opening->lead).empty();
  if (opening && opening->event.kind == EventKind::exception) {
    const std::string& type = opening->event.exception_type;
    // Workers that die together can interleave: one worker's exception directly follows another's source line.
    const bool spliced = !whole_line && !type.empty() && contains(body, ")" + type + ": ");
    const bool is_source_line = indented && after_frame && !contains(body, ": ");
    if (spliced || (whole_line && !is_source_line)) {
      open(std::move(*opening), line, record);
      return true;
    }
  }
  if (indented || traceback_->frames.empty()) return false;
  if (opening && whole_line && opening->event.kind == EventKind::notice) return false;  // "Killed" is not a type.
  auto named = exception_after_frames(trim(body));
  if (!named) return false;
  open(std::move(*named), line, record);
  return true;
}

bool StreamParser::on_traceback_line(const Line& line, const Record& record) {
  if (next_ == Next::summary) {
    const auto opening = find_opening(record.body);
    Event event{.kind = EventKind::exception, .message = std::string(trim(record.body))};
    if (opening) event.exception_type = opening->event.exception_type;
    open({std::move(event), Extent::summary}, line, record);
    return true;
  }
  if (open_ && open_->phase == Open::Phase::inset) {
    if (indent_of(record.body) == 0) open_->phase = Open::Phase::message;
    open_->blank_lines = 0;
    return open_->phase == Open::Phase::inset;
  }
  if (!traceback_) return false;

  const bool after_frame =
      std::exchange(traceback_->phase, Traceback::Phase::between_frames) == Traceback::Phase::source_line;
  const bool of_test = record.has(HeaderUse::test_failure);
  const bool own = !record.has_header || logger_of(record) == traceback_->logger || of_test;
  const std::string_view body = without_bars(record.body);
  auto opening = own ? find_opening(body) : std::nullopt;
  if (own && open_exception_after_frames(opening, after_frame, line, record)) return true;

  const bool is_code = listener_.is(LineKind::source_code, body);
  const bool native_message = opening && opening->event.kind == EventKind::check && !is_code;
  const bool of_open_message = open_ && open_->takes_text();
  if (own && !of_test && !native_message && !of_open_message && (indent_of(body) > traceback_->indent || is_code)) {
    if (const std::string_view code = failing_code(body, after_frame); !code.empty()) {
      traceback_->place.code = clip(code, max_code_bytes);
      traceback_->code_line = line.number;
      traceback_->code_column = static_cast<std::size_t>(code.data() - body.data());
      if (traceback_->kind != Traceback::Kind::aside) traceback_->frames.set_code(traceback_->place.code);
    }
    last_event_line_ = traceback_->place.last_line = line.number;
    return true;
  }
  if (of_test && record.severity == Severity::error) {
    Event event{
        .kind = EventKind::exception, .message = std::string(trim(body)), .exception_type = record.format->assert_type};
    open({std::move(event), Extent::paragraph}, line, record);
    return true;
  }
  if (traceback_->foreign_lines == 0 && own && !opening)
    offer_words({std::string(trim(body).substr(0, max_words_bytes)), line.number});
  if (++traceback_->foreign_lines > max_foreign_lines || listener_.is(LineKind::prompt, record.text))
    abandon_traceback();
  return false;
}

// For a traceback without its last line. The result is only an error, so that the exception itself is preferred
// wherever the log has it. But an exception that was printed above its frames is the same one, and is merged with this.
void StreamParser::find_message(Event& event, Traceback& traceback) {
  auto above = find_opening(traceback.words.text);
  if (above && above->event.kind == EventKind::exception) {
    event.kind = EventKind::exception;
    event.exception_type = std::move(above->event.exception_type);
    event.message = std::move(above->event.message);
    event.line = traceback.words.line;
  } else if (const Match raised = find_cue(Cue::raise_statement, event.code)) {
    event.kind = EventKind::error;
    event.exception_type = raised[1];
    event.message = event.exception_type + ": " + std::string(raised[2]);
    event.line = traceback.code_line;
  } else if (!traceback.words.text.empty()) {
    event.kind = EventKind::error;
    event.message = std::move(traceback.words.text);
    event.line = traceback.words.line;
  } else if (!traceback.stated_type.text.empty()) {
    // It is not given as the event's type, since the last frame that is shown need not be the one that raised it.
    event.kind = EventKind::error;
    event.message = std::move(traceback.stated_type.text);
    event.line = traceback.stated_type.line;
  } else {
    return;
  }
  event.first_line = std::min(event.first_line, event.line);
  event.handled = false;
}

void StreamParser::abandon_traceback() {
  if (!traceback_) return;
  Traceback traceback = std::move(*traceback_);
  traceback_.reset();
  // A header alone may be a heading, and a lone frame may be a person pointing at a line of code.
  const std::size_t fewest = traceback.kind == Traceback::Kind::headless        ? 2
                             : find_cue(Cue::failure_header, traceback.excerpt) ? 0
                                                                                : 1;
  const bool fails =
      find_cue(Cue::failing_statement, traceback.place.code) || traceback.place.severity == Severity::error;
  if (traceback.kind == Traceback::Kind::aside || (traceback.frames.size() < fewest && !fails)) return;
  Event event = std::move(traceback.place);
  event.kind = EventKind::stack;
  event.message = std::move(traceback.excerpt);
  event.ignored = next_ == Next::ignored;
  if (traceback.order == FrameOrder::outermost_first) find_message(event, traceback);
  traceback.frames.move_to(event, traceback.order);
  listener_.event(std::move(event));
}

}  // namespace checkfail
