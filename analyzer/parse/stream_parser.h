#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/line.h"
#include "parse/frame_list.h"
#include "parse/lexer.h"
#include "parse/listener.h"
#include "parse/progress_bars.h"

namespace checkfail {

constexpr std::size_t max_message_bytes = 8192;

// An event stays open while its output stream adds to it at least once in this many lines of input.
constexpr std::int64_t open_span = 200;

// Assembles the events of one output stream from its lines.
class StreamParser {
 public:
  // `order` is shared by all the streams of an input.
  StreamParser(Listener& listener, std::int64_t& order) : listener_(listener), order_(order) {}

  void read(const Line& line, const Record& record);

  // Finishes whatever is open.
  void close();

  // Whether an exception's traceback was announced, and its first frame is still to come.
  bool awaits_traceback() const;

  // The last line that was part of an event; 0 if there was none.
  std::int64_t last_event_line() const { return last_event_line_; }

  // The last line that began an error which ends a process; 0 if there was none.
  std::int64_t last_crash_line() const { return last_crash_line_; }

  // Whether the open event came from C++, which prefixes only the first line of a record.
  bool in_native_record() const { return open_ && open_->native_record; }

 private:
  // An event whose message or trailing frames may still grow.
  struct Open {
    //  message <-> inset
    //     |
    //  frames <-> foreign_frames
    enum class Phase {
      message,         // Further lines may add to its message.
      inset,           // In frames that are part of the message, and are skipped.
      frames,          // The message is complete, and its frames may follow.
      foreign_frames,  // In another thread's frames, which are skipped.
    };

    Open(Event&& found, Extent reach) : event(std::move(found)), extent(reach) {}

    bool takes_text() const { return phase == Phase::message || phase == Phase::inset; }

    Event event;
    Extent extent;
    Phase phase = Phase::message;
    std::string logger;  // Set where the logger repeats its header on every line of the message.
    FrameList frames;    // Those after the message.
    FrameList leading;   // Those before it.
    FrameOrder frames_order = FrameOrder::innermost_first;
    FrameOrder leading_order = FrameOrder::outermost_first;
    bool native_record = false;
    bool uncaught = false;  // Known from its traceback's header.
    int blank_lines = 0;    // Since the message's last line.
    int idle_lines = 0;
  };

  // Frames that wait for their message.
  struct Words {
    std::string text;
    std::int64_t line = 0;
  };

  struct Traceback {
    enum class Kind {
      headed,    // It began with a header.
      headless,  // It began with a frame.
      aside,     // It belongs to no failure.
    };
    enum class Phase {
      source_line,  // Just after a frame, where its source line may appear.
      between_frames,
    };

    explicit Traceback(FrameList outer) : frames(std::move(outer)) {}

    Kind kind = Kind::headed;
    Phase phase = Phase::between_frames;
    Event place;
    FrameList frames;
    FrameOrder order = FrameOrder::outermost_first;
    std::string logger;
    Words stated_type;    // In its header.
    Words words;          // Those nearby that tell of a failure. They serve as the message if none comes,
    std::string excerpt;  // and failing that, this does.
    bool uncaught = false;
    std::size_t indent = 0;
    int foreign_lines = 0;
    std::int64_t code_line = 0;  // Where the last frame's source line is, and at which column it begins.
    std::size_t code_column = 0;
  };

  // What a marker line indicated about the next exception.
  enum class Next {
    plain,
    chained,  // It was raised while the last one was handled.
    ignored,  // Python ignores it.
    summary,  // Its message begins on the next non-blank line.
  };

  struct LastException {
    std::int64_t chain = 0;
    bool handled = false;
    bool excused = false;
  };

  struct Watched {
    std::int64_t order;
    std::int64_t line;
    LaterOutput later_output;
  };

  void on_mark(const FoundMark& found, const Line& line, const Record& record);
  void on_frame(FoundFrame found, const Line& line, const Record& record);
  void on_carets(const Line& line, const Record& record);
  bool on_traceback_line(const Line& line, const Record& record);
  bool open_exception_after_frames(std::optional<FoundOpening>& opening, bool after_frame, const Line& line,
                                   const Record& record);
  bool on_opening(FoundOpening&& found, const Line& line, const Record& record);
  bool continue_message(const Line& line, const Record& record);
  void on_other_line(const Line& line, const Record& record);
  bool repeats_earlier_record(const Line& line, const Record& record);
  void watch_routine(const Line& line, const Record& record);

  void open(FoundOpening&& found, const Line& line, const Record& record);
  void append(std::string_view text, const Line& line);
  void begin_traceback(const Line& line, const Record& record);
  void close_event();
  void remember_words(const Line& line, const Record& record);
  void offer_words(const Words& words);
  static void find_message(Event& event, Traceback& traceback);
  void abandon_traceback();
  void locate(Event& event, const Line& line, const Record& record);
  bool message_is_waiting() const;
  bool message_ends_before(const Record& record) const;
  bool is_quoted_by_open_message(const FoundOpening& found, const Record& record) const;

  Listener& listener_;
  std::int64_t& order_;
  std::optional<Open> open_;
  std::optional<Traceback> traceback_;
  std::vector<Watched> watched_;
  std::deque<std::size_t> recent_records_;  // The shapes of the last log records before the last event.
  ProgressBars bars_;                       // Since the last event began.
  std::int64_t last_event_line_ = 0;
  std::int64_t last_crash_line_ = 0;
  Next next_ = Next::plain;
  LastException last_exception_;
  std::optional<int> subject_rank_;
  std::string subject_host_;
  Words previous_words_;
  bool previous_line_warned_ = false;
};

}  // namespace checkfail
