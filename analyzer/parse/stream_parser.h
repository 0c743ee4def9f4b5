#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/line.h"
#include "parse/frame_list.h"
#include "parse/lexer.h"
#include "parse/listener.h"

namespace checkfail {

constexpr std::size_t longest_message = 8192;

// An event stays open while its writer adds to it at least once in this many lines of input.
constexpr std::int64_t open_span = 200;

// Assembles the events of one writer from its lines.
class StreamParser {
 public:
  // `order` is shared by all the streams of an input.
  StreamParser(Listener& listener, std::int64_t& order) : listener_(listener), order_(order) {}

  void read(const Line& line, const Record& record);

  // Finishes whatever is open.
  void close();

  // The last line that was part of an event; 0 if there was none.
  std::int64_t last_event_line() const { return last_event_line_; }

  // Whether the open event came from C++, which prefixes only the first line of a record.
  bool in_native_record() const { return open_ && open_->native_record; }

 private:
  // An event whose message or trailing frames may still grow.
  struct Open {
    Open(Event&& found, Extent reach) : event(std::move(found)), extent(reach) {}

    Event event;
    Extent extent;
    std::string logger;            // Set where the logger repeats its header on every line of the message.
    FrameList frames;              // Those after the message.
    FrameList leading;             // Those before it,
    bool leading_reversed = true;  // outermost first.
    bool native_record = false;
    bool taking_text = true;
    bool to_its_source = false;  // The message runs over blank lines until it names its source.
    bool after_blank = false;
    bool in_inset = false;
    bool muted = false;  // The frames now coming are not its own.
    int idle_lines = 0;
  };

  // Frames that wait for their message.
  struct Traceback {
    explicit Traceback(FrameList outer) : frames(std::move(outer)) {}

    Event place;
    FrameList frames;
    std::string logger;
    std::string excerpt;  // Stands in for the message if none comes.
    std::size_t indent = 0;
    bool headed = false;
    bool outermost_first = true;
    bool aside = false;
    bool after_frame = false;
    int foreign_lines = 0;
  };

  struct Watched {
    std::int64_t order;
    std::int64_t line;
    Aftermath aftermath;
  };

  void on_mark(const FoundMark& found, const Line& line, const Record& record);
  void on_frame(FoundFrame found, const Line& line, const Record& record);
  bool on_traceback_line(const Line& line, const Record& record);
  bool on_opening(FoundOpening&& found, const Line& line, const Record& record);
  bool continue_message(const Line& line, const Record& record);
  void on_other_line(const Line& line, const Record& record);
  void watch_routine(const Line& line, const Record& record);

  void open(Event&& found, Extent extent, const Line& line, const Record& record);
  void append(std::string_view text, const Line& line);
  void begin_traceback(const Line& line, const Record& record);
  void close_event();
  void abandon_traceback();
  void locate(Event& event, const Line& line, const Record& record);
  bool message_is_waiting() const;
  bool is_quoted_by_open_message(const FoundOpening& found, const Record& record) const;

  Listener& listener_;
  std::int64_t& order_;
  std::optional<Open> open_;
  std::optional<Traceback> traceback_;
  std::vector<Watched> watched_;
  std::int64_t last_event_line_ = 0;
  std::int64_t last_chain_ = 0;
  std::optional<int> subject_rank_;
  std::string subject_host_;
  bool next_is_chained_ = false;
  bool next_is_ignored_ = false;
  bool next_is_summary_ = false;
  bool last_was_handled_ = false;
  bool previous_line_warned_ = false;
};

}  // namespace checkfail
