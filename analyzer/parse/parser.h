#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/line.h"
#include "parse/listener.h"
#include "parse/stream_parser.h"

namespace checkfail {

constexpr std::size_t max_streams = 8192;

// Finds the events in one file, parsing each output stream separately.
class Parser {
 public:
  // `order` numbers the events, and carries on from file to file.
  Parser(Listener& listener, std::int64_t& order) : listener_(listener), order_(order) {}

  // Lines may be left out while awake() is false.
  void read(const Line& line);
  void close();

  // The same for a line without a trigger. Of a run of progress lines outside any event, only the last of each
  // output stream can affect what follows, so the others are not parsed.
  void read_quiet(const Line& line);

  // Whether an event is open, or so recent that the following lines show whether the run survived it.
  bool awake() const { return last_event_line_ > 0 && line_ - last_event_line_ <= span(); }

  // Whether the line that was read last is part of an event, and the last line on which a process died.
  bool in_event() const { return last_event_line_ == line_; }
  std::int64_t last_crash_line() const { return last_crash_line_; }

  // Whether the last non-blank line was a progress line of unfinished work.
  bool ends_in_progress() const;

 private:
  // Each interleaved stream puts its own lines between those of the others.
  std::int64_t span() const { return open_span + 2 * std::ssize(streams_); }

  void read_held();
  bool read_piece(const Line& line, std::string_view piece);
  StreamParser& stream_named(const std::string& name);

  Listener& listener_;
  std::int64_t& order_;
  std::map<std::string, StreamParser> streams_;
  std::vector<Line> held_;
  std::string previous_stream_;
  std::string last_text_;
  std::int64_t line_ = 0;
  std::int64_t last_event_line_ = 0;
  std::int64_t last_crash_line_ = 0;
};

}  // namespace checkfail
