#include "parse/parser.h"

#include <algorithm>
#include <utility>

#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail {

void Parser::read_quiet(const Line& line) {
  constexpr std::size_t max_held = 64;
  if (awake() || held_.size() == max_held || !listener_.is(LineKind::progress, line.text)) return read(line);
  line_ = line.number;
  std::erase_if(held_, [&](const Line& held) { return held.stream == line.stream; });
  held_.push_back(line);
}

void Parser::read_held() {
  if (held_.empty()) return;
  for (const Line& line : std::exchange(held_, {})) read(line);
}

void Parser::read(const Line& line) {
  read_held();
  line_ = line.number;
  // An error report has its message outside the fence, and its frames inside.
  const auto awaits_frames = [](const auto& stream) { return stream.second.awaits_traceback(); };
  if (line.fence && std::ranges::any_of(streams_, awaits_frames)) return;
  if (line.fence || (last_event_line_ > 0 && !awake())) close();
  if (line.fence) return;
  if (!trim(line.text).empty()) last_text_.assign(line.text, 0, 500);

  const std::vector<std::string_view> pieces = split_glued(line.text);
  if (pieces.empty()) read_piece(line, line.text);
  for (const std::string_view piece : pieces) {
    if (!read_piece(line, piece)) break;
  }
}

// Returns whether the rest of the line matters.
bool Parser::read_piece(const Line& line, std::string_view piece) {
  const Record record = read_record(piece);
  if (record.silent) return false;
  std::string name = line.stream;
  if (name.empty() && !record.has_header) {
    const auto previous = streams_.find(previous_stream_);
    if (previous != streams_.end() && previous->second.in_native_record() && !find_cue(Cue::new_traceback, piece))
      name = previous_stream_;
  }
  StreamParser& stream = stream_named(name);
  if (stream.last_event_line() > 0 && line.number - stream.last_event_line() > span()) stream.close();
  stream.read(line, record);
  last_event_line_ = std::max(last_event_line_, stream.last_event_line());
  last_crash_line_ = std::max(last_crash_line_, stream.last_crash_line());
  previous_stream_ = std::move(name);
  return true;
}

StreamParser& Parser::stream_named(const std::string& name) {
  if (streams_.size() == max_streams && !streams_.contains(name)) {
    // The staler half goes at once, so that a flood of new streams does not search the rest each time.
    std::vector<decltype(streams_)::iterator> all;
    for (auto stream = streams_.begin(); stream != streams_.end(); ++stream) all.push_back(stream);
    std::ranges::stable_sort(all, {}, [](const auto& stream) { return stream->second.last_event_line(); });
    all.resize(max_streams / 2);
    for (const auto& stream : all) {
      stream->second.close();
      streams_.erase(stream);
    }
  }
  return streams_.try_emplace(name, listener_, order_).first->second;
}

void Parser::close() {
  read_held();
  for (auto& [name, stream] : streams_) stream.close();
  streams_.clear();
  last_event_line_ = 0;
}

bool Parser::ends_in_progress() const {
  static const Pattern fraction(R"((\d+) ?/ ?(\d+))");
  const Match steps = fraction.find(last_text_);
  const bool last_step = contains(last_text_, "100%") || (steps && steps[1] == steps[2]);
  return listener_.is(LineKind::progress, last_text_) && !listener_.is(LineKind::finish, last_text_) && !last_step;
}

}  // namespace checkfail
