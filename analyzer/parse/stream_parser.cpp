#include "parse/stream_parser.h"

#include <algorithm>
#include <utility>

#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr int max_idle_lines = 6;  // Between a message and its frames.
constexpr std::size_t max_watched = 16;
constexpr std::size_t max_lead_bytes = 280;  // Kept before a signature's match in a line.

}  // namespace

void StreamParser::read(const Line& line, const Record& record) {
  const bool warned = record.severity >= Severity::warning;
  if (trim(record.body).empty() && record.severity != Severity::fatal) {
    if (open_) ++open_->blank_lines;
    return;
  }
  if (const auto mark = find_mark(record.body)) {
    on_mark(*mark, line, record);
    if (mark->mark == Mark::noise) return;
  } else if (auto frame = find_frame(record.body)) {
    on_frame(std::move(*frame), line, record);
  } else if (!on_traceback_line(line, record)) {
    auto opening = find_opening(record.body);
    const bool opened = opening && on_opening(std::move(*opening), line, record);
    if (!opened && !continue_message(line, record)) on_other_line(line, record);
  }
  // What follows is only the dead program's buffered output.
  if (!watched_.empty() && listener_.is(LineKind::exit, record.body)) watched_.clear();
  remember_words(line, record);
  previous_line_warned_ =
      warned && (record.has(HeaderUse::application_log) || listener_.is(LineKind::recovery, record.body));
}

void StreamParser::close() {
  close_event();
  abandon_traceback();
  watched_.clear();
  next_ = Next::plain;
  previous_line_warned_ = false;
  previous_words_ = {};
}

bool StreamParser::awaits_traceback() const {
  return open_ && open_->frames_order == FrameOrder::outermost_first && open_->frames.empty();
}

bool StreamParser::message_is_waiting() const {
  return open_ && open_->takes_text() && is_introduction(open_->event.message);
}

void StreamParser::on_mark(const FoundMark& found, const Line& line, const Record& record) {
  switch (found.mark) {
    case Mark::traceback:
    case Mark::leading_stack:
      begin_traceback(line, record);
      traceback_->order = found.mark == Mark::traceback ? FrameOrder::outermost_first : FrameOrder::innermost_first;
      break;
    case Mark::aside:
      if (open_ && message_is_waiting()) open_->event.wraps = true;
      close_event();
      if (!traceback_) begin_traceback(line, record);
      traceback_->kind = Traceback::Kind::aside;
      break;
    case Mark::stack:
    case Mark::own_stack:
    case Mark::other_stack:
      if (!open_) {
        if (!traceback_) begin_traceback(line, record);
        traceback_->order = FrameOrder::innermost_first;
        break;
      }
      if (found.mark == Mark::own_stack) open_->frames = {};
      // If the event has no frames of its own, use another thread's.
      open_->phase =
          found.mark == Mark::other_stack && !open_->frames.empty() ? Open::Phase::foreign_frames : Open::Phase::frames;
      open_->idle_lines = 0;
      last_event_line_ = open_->event.last_line = line.number;
      break;
    case Mark::traceback_after:
      if (!open_ || open_->event.kind != EventKind::exception || !open_->leading.empty()) break;
      open_->phase = Open::Phase::frames;
      open_->frames_order = FrameOrder::outermost_first;
      last_event_line_ = line.number;
      break;
    case Mark::inset:
      if (open_) open_->phase = Open::Phase::inset;
      break;
    case Mark::chained:
      close_event();
      next_ = Next::chained;
      break;
    case Mark::ignored:
      close_event();
      next_ = Next::ignored;
      break;
    case Mark::summary:
      if (open_ && (message_is_waiting() || open_->event.kind == EventKind::fatal)) open_->event.wraps = true;
      close_event();
      next_ = Next::summary;
      last_event_line_ = line.number;
      break;
    case Mark::subject:
      close_event();
      if (found.rank) subject_rank_ = found.rank;
      if (!found.host.empty()) subject_host_ = found.host;
      break;
    case Mark::noise:
      on_carets(line, record);
      break;
  }
}

// No blank line parts an exception from what is printed next: the program's buffered output, an abort as it exits, or
// the next command of a script. Returns whether the record is known to be such a line.
bool StreamParser::message_ends_before(const Record& record) const {
  const std::string& message = open_->event.message;
  if (listener_.is(LineKind::other_tool, record.text))
    return !message_is_waiting() && !listener_.is(LineKind::quotes_output, message);
  // Without frames it is a quotation, which may be wrapped anywhere.
  return !open_->leading.empty() && indent_of(record.body) == 0 && open_->event.line == open_->event.last_line &&
         listener_.is(LineKind::whole_message, message);
}

// Messages quote other errors: on the line that they introduce, on indented lines, and within their paragraph.
bool StreamParser::is_quoted_by_open_message(const FoundOpening& found, const Record& record) const {
  const EventKind kind = found.event.kind;
  if (open_->extent == Extent::summary || open_->event.message.empty()) return true;
  if (kind == EventKind::notice || message_ends_before(record)) return false;
  const bool in_paragraph = open_->extent == Extent::paragraph && open_->blank_lines == 0;
  if (open_->event.kind != EventKind::exception) return in_paragraph && kind == EventKind::error;
  if (message_is_waiting() || (in_paragraph && (kind == EventKind::error || kind == EventKind::fatal))) return true;
  return indent_of(record.body) > 0 && open_->blank_lines == 0 && !trim(found.lead).empty();
}

bool StreamParser::on_opening(FoundOpening&& found, const Line& line, const Record& record) {
  Event& event = found.event;
  const bool same_record = open_ && open_->takes_text() && (!record.has_header || logger_of(record) == open_->logger);

  if (open_ && open_->frames.empty() && find_cue(Cue::announcement, open_->event.message) &&
      find_cue(Cue::reason, event.message)) {
    open_->extent = found.extent;
    open_->phase = Open::Phase::message;
    append(event.message, line);
    return true;
  }
  if (same_record && is_quoted_by_open_message(found, record)) return false;

  // A logger's own level outranks an error that its line only quotes.
  const bool quoted = !trim(found.lead).empty();
  if (record.has_header && record.severity != Severity::none && event.kind != EventKind::notice) {
    if (record.severity == Severity::fatal && (quoted || event.kind != EventKind::check)) return false;
    if (record.severity == Severity::error && (quoted || event.kind == EventKind::error)) return false;
    if (record.severity < Severity::error && event.kind != EventKind::check) return false;
  }
  if (quoted && listener_.is(LineKind::source_code, record.body) && event.kind == EventKind::exception &&
      indent_of(record.body) > 0)
    return false;

  event.in_prose = listener_.is(LineKind::prose, found.lead);
  event.handled = quoted && listener_.is(LineKind::recovery, record.body);
  event.relayed =
      quoted && !traceback_ && event.kind == EventKind::exception && listener_.is(LineKind::failure, found.lead);
  if (event.kind == EventKind::notice && !event.rank) {
    event.rank = std::exchange(subject_rank_, std::nullopt);
    if (event.host.empty()) event.host = std::exchange(subject_host_, "");
  }
  open(std::move(found), line, record);
  return true;
}

bool StreamParser::continue_message(const Line& line, const Record& record) {
  if (!open_ || !open_->takes_text()) return false;
  const bool repeats_header = record.has_header && !open_->logger.empty() && logger_of(record) == open_->logger;
  // dmlc's header comes after the "what():" or exception type that introduces it.
  const bool introduced = (record.severity == Severity::none || repeats_header) && message_is_waiting();
  const bool foreign =
      (record.has_header && !repeats_header && !introduced) || listener_.is(LineKind::prompt, record.text);
  const bool indented = indent_of(record.body) > 0;
  const bool in_paragraph = open_->extent == Extent::paragraph && open_->blank_lines == 0;
  // Only a caught exception is printed without its frames, so only then is the next line the handler's.
  Event& event = open_->event;
  const bool bare = event.kind == EventKind::exception && open_->leading.empty() && event.line == event.last_line;
  event.retried = bare && !introduced && !indented && listener_.is(LineKind::recovery, trim(record.body).substr(0, 16));
  const bool belongs =
      introduced || open_->extent == Extent::summary ||
      (indented && (open_->blank_lines == 0 || open_->extent == Extent::paragraph)) ||
      (in_paragraph && !listener_.is(LineKind::progress, record.body) && !listener_.is(LineKind::prose, record.body) &&
       !listener_.is(LineKind::finish, record.body) && !listener_.is(LineKind::footer, record.body));
  if (foreign || !belongs || event.retried || message_ends_before(record)) {
    open_->phase = Open::Phase::frames;
    return false;
  }
  append(without_bars(record.body), line);
  return true;
}

void StreamParser::append(std::string_view text, const Line& line) {
  constexpr std::int64_t max_summary_lines = 24;
  Event& event = open_->event;
  if (open_->extent == Extent::summary &&
      (find_cue(Cue::end_of_summary, text) || line.number - event.line > max_summary_lines)) {
    open_->extent = Extent::line;
  }
  event.message.append(event.message.empty() ? "" : "\n").append(trim_end(text));
  if (event.message.size() > 2 * max_message_bytes) {
    event.message = clip(event.message, max_message_bytes);
    event.clipped = true;
  }
  open_->blank_lines = 0;
  last_event_line_ = event.last_line = line.number;
}

void StreamParser::on_other_line(const Line& line, const Record& record) {
  Event event{.message = std::string(trim(record.body))};
  if (record.severity == Severity::fatal) {
    event.kind = find_cue(Cue::failed_check, record.body) ? EventKind::check : EventKind::fatal;
    open({std::move(event), Extent::paragraph}, line, record);
    return;
  }
  const bool says_something = std::any_of(record.body.begin(), record.body.end(),
                                          [](char c) { return is_word(c) || static_cast<unsigned char>(c) > 0x7F; });
  const bool is_error = record.severity == Severity::error && says_something;
  // An error is an event anyway: where a signature matches matters only if the line may have to be cut.
  std::optional<std::size_t> offset;
  if (!is_error || record.body.size() > max_lead_bytes) offset = listener_.recognise(record.body);
  if (is_error || offset) {
    event.kind = is_error ? EventKind::error : EventKind::line;
    event.handled = listener_.is(LineKind::recovery, record.body);
    event.in_prose = !record.has_header && listener_.is(LineKind::prose, record.body);
    if (offset && *offset > max_lead_bytes && (!record.has_header || *offset > max_message_bytes / 2)) {
      const std::size_t from = character_start(record.body, *offset - max_lead_bytes / 2);
      const std::size_t word = record.body.find(' ', from);
      event.message = trim(record.body.substr(word < *offset ? word : from));
    }
    open({std::move(event), Extent::line}, line, record);
    return;
  }
  watch_routine(line, record);
  if (open_ && ++open_->idle_lines > max_idle_lines) close_event();
}

// Remembers a log record, unless it comes soon after a logged exception. Then it is compared with those before.
bool StreamParser::repeats_earlier_record(const Line& line, const Record& record) {
  constexpr std::size_t max_records = 4;
  constexpr std::int64_t max_gap_lines = 20;  // A message can go on after a blank line.
  const std::size_t shape = hash_without_digits(record.body);
  if (last_exception_.handled && line.number - last_event_line_ <= max_gap_lines)
    return std::ranges::count(recent_records_, shape) > 0;
  if (recent_records_.size() == max_records) recent_records_.pop_front();
  recent_records_.push_back(shape);
  return false;
}

void StreamParser::watch_routine(const Line& line, const Record& record) {
  const bool logged = record.has(HeaderUse::application_log) && record.severity != Severity::none;
  const bool resumed = logged && repeats_earlier_record(line, record);
  std::erase_if(watched_, [&](const Watched& watched) { return line.number - watched.line > open_span; });
  if (watched_.empty() || listener_.is(LineKind::prose, record.body)) return;
  if (listener_.is(LineKind::prompt, record.text)) watched_.clear();  // What follows is another run.
  const bool finished = listener_.is(LineKind::finish, record.body);
  const bool step = !finished && listener_.is(LineKind::progress, record.body) && bars_.shows_work(record.body);
  if (!finished && !step && !resumed && (!logged || !last_exception_.excused)) return;
  close_event();
  for (Watched& watched : watched_) {
    watched.later_output.finished = watched.later_output.finished || finished;
    watched.later_output.progress_lines += step ? 1 : 0;
    watched.later_output.logged = watched.later_output.logged || logged;
    watched.later_output.resumed = watched.later_output.resumed || resumed;
    listener_.later_output(watched.order, watched.later_output);
  }
}

void StreamParser::locate(Event& event, const Line& line, const Record& record) {
  event.order = ++order_;
  event.line = event.first_line = event.last_line = line.number;
  event.passage = line.passage;
  event.severity = record.severity;
  event.time = record.time;
  if (event.source.empty()) event.source = record.source;
  if (event.process.empty()) event.process = record.process;
  if (event.host.empty()) event.host = record.host.empty() ? std::string_view(line.host) : record.host;
  if (!event.rank) event.rank = line.rank ? line.rank : record.rank;
}

void StreamParser::open(FoundOpening&& found, const Line& line, const Record& record) {
  close_event();
  Open& opened = open_.emplace(std::move(found.event), found.extent);
  Event& event = opened.event;
  locate(event, line, record);
  event.of_other_tool = event.kind != EventKind::exception && listener_.is(LineKind::other_tool, record.text);
  opened.native_record = record.has_header || find_cue(Cue::announcement, event.message);

  const bool takes_frames =
      event.kind == EventKind::exception || (event.kind == EventKind::check && !record.has_header);
  if (traceback_ && takes_frames) {
    opened.leading = std::move(traceback_->frames);
    opened.leading_order = traceback_->order;
    opened.uncaught = traceback_->uncaught;
    event.handled = traceback_->place.handled;
    event.excused = traceback_->place.excused;
    event.code = std::move(traceback_->place.code);
    event.first_line = traceback_->place.first_line;
    traceback_.reset();
  } else if (event.kind == EventKind::exception && line.number - previous_words_.line <= 2 &&
             find_cue(Cue::failing_statement, previous_words_.text)) {
    event.code = previous_words_.text;  // A paste that begins below the last frame.
  }
  if (event.kind == EventKind::exception) {
    opened.logger = logger_of(record);
    const Next next = std::exchange(next_, Next::plain);
    event.ignored = next == Next::ignored;
    event.chain = next == Next::chained && last_exception_.chain != 0 ? last_exception_.chain : event.order;
    event.excused = event.excused || (next == Next::chained && last_exception_.excused);
    last_exception_ = {event.chain, event.handled, event.excused};
    if (!record.has(HeaderUse::error_source) && event.source == record.source)
      event.source.clear();  // That is the logging call's location, not the error's.
  }
  if (event.kind != EventKind::error && event.kind != EventKind::line && !event.ignored) last_crash_line_ = line.number;
  bars_.clear();
  if (watched_.size() == max_watched) watched_.erase(watched_.begin());
  watched_.push_back({event.order, line.number, {}});
  last_event_line_ = line.number;
}

void StreamParser::close_event() {
  if (!open_) return;
  Event& event = open_->event;
  open_->frames.move_to(event, open_->frames_order);
  open_->leading.move_to(event, open_->leading_order);
  if (event.message.size() > max_message_bytes) {
    event.message = clip(event.message, max_message_bytes);
    event.clipped = true;
  }
  if (event.message.empty()) event.wraps = true;
  finish_event(event);
  if (!event.frames.empty() && event.frames.back().python &&
      (open_->uncaught || find_cue(Cue::program_top, event.frames.back().function)))
    event.script = event.frames.back().file;
  listener_.event(std::move(event));
  open_.reset();
}

}  // namespace checkfail
