#include "collect/timeline.h"

#include <algorithm>

#include "parse/progress_bars.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr int openings_per_run = 8;
constexpr std::size_t max_openings = 256;
constexpr int repeats_of_a_rerun = 3;
constexpr std::int64_t start_up_lines = 200;  // After the file's start or a crash.
constexpr std::size_t max_recent_lines = 12;  // The scanner always passes on as many.
constexpr std::size_t lines_of_a_quotation = 3;
constexpr std::int64_t lines_of_an_excerpt = 12;  // No more is taken for what someone picked out of a log.
constexpr std::size_t max_recent_bytes = 2000;

// Nothing for a line with too few letters to tell a program by, such as a rule or a date, nor for an indented one,
// which belongs to a block that one run can print several times. So do frames, which ranks can print into each other.
std::optional<std::size_t> opening_key(const Line& line) {
  constexpr std::size_t min_letters = 10;
  const std::string_view start = std::string_view(line.text).substr(0, 200);
  if (is_space(start[0]) || count_bytes(start, is_letter) < min_letters) return std::nullopt;
  if (contains(start, "  File ") || contains(start, "most recent call")) return std::nullopt;
  return std::hash<std::string>()(line.stream) ^ hash_without_digits(start);
}

bool is_not_utf8(const std::string& text) {
  constexpr std::size_t min_invalid_bytes = 4;
  std::string high = text;
  std::replace_if(
      high.begin(), high.end(), [](unsigned char c) { return c < 0x80; }, ' ');
  return printable(high).size() >= high.size() + 2 * min_invalid_bytes;  // Each becomes three bytes.
}

}  // namespace

bool Timeline::awake() const {
  return openings_wanted_ > 0 && line_ - last_crash_ < start_up_lines;
}

void Timeline::read(const Line& line, bool in_event, std::int64_t last_crash) {
  line_ = line.number;
  pasted_ = pasted_ || line.fence;
  if (trim(line.text).empty()) return;
  if (last_crash > last_crash_) {
    last_crash_ = last_crash;
    openings_wanted_ = openings_per_run;
    seen_since_crash_.clear();
    repeats_ = 0;
  }
  if (line.number - last_crash_ < start_up_lines && !in_test_run_) look_for_rerun(line, in_event);

  if (run_ > last_working_run_ && !in_event) {
    steps_ += book_.is_line(LineKind::progress, line.text) ? 1 : 0;
    const bool finished = same_command_ && book_.is_line(LineKind::finish, line.text);
    if (steps_ >= steps_of_real_work || finished) last_working_run_ = run_;
  }

  if (recent_.size() < max_recent_lines) recent_.emplace_back();
  Recent& recent = recent_[lines_read_++ % max_recent_lines];
  recent.line = line;
  recent.in_event = in_event;
}

void Timeline::remember(std::size_t key) {
  if (openings_.size() == max_openings) openings_.erase(openings_.begin() + openings_per_run);
  openings_.push_back({key, line_});
}

void Timeline::look_for_rerun(const Line& line, bool in_event) {
  const bool awaits_rerun = last_crash_ > run_start_;
  // An exception's message can swallow the next run's first lines, so those of events are compared too.
  if (!awaits_rerun && in_event) return;
  const std::optional<std::size_t> key = opening_key(line);
  if (!key) return;
  const auto names_the_run = [&] {
    return book_.is_line(LineKind::prompt, line.text) || book_.is_line(LineKind::start, line.text);
  };
  const auto earlier = std::ranges::find(openings_, *key, &Opening::key);
  if (earlier == openings_.end()) {
    if (in_event) return;
    const bool opens = openings_wanted_ > 0 && !book_.is_line(LineKind::progress, line.text);
    if (!opens && !names_the_run()) return;
    openings_wanted_ = std::max(openings_wanted_ - 1, 0);
    remember(*key);
    seen_since_crash_.push_back(*key);  // Its own repeats, as from other ranks, are no rerun.
    return;
  }
  if (!awaits_rerun || std::ranges::count(seen_since_crash_, *key) > 0) return;
  seen_since_crash_.push_back(*key);
  const bool same_command = names_the_run();
  repeats_from_ = repeats_ == 0 ? earlier->line : std::min(repeats_from_, earlier->line);
  if (++repeats_ < repeats_of_a_rerun && !same_command) return;
  first_repeated_line_ = run_ == 0 ? repeats_from_ : std::min(first_repeated_line_, repeats_from_);
  ++run_;
  run_start_ = line.number;
  steps_ = 0;
  same_command_ = same_command;
}

std::vector<Event> Timeline::last_words() const {
  std::vector<Event> events;
  LaterOutput later;
  ProgressBars bars;
  // Weaker words count where a person has picked out a few lines. After work, they may be its result: a model's answer.
  const auto is_work = [&](const Recent& recent) { return book_.is_line(LineKind::progress, recent.line.text); };
  const bool quotation =
      line_ <= lines_of_an_excerpt && lines_read_ <= lines_of_a_quotation && std::ranges::none_of(recent_, is_work);
  for (std::size_t i = recent_.size(); i-- > 0;) {
    const auto& [line, in_event] = recent_[i];
    if (in_event || book_.is_line(LineKind::prose, line.text)) continue;
    const bool progress = book_.is_line(LineKind::progress, line.text);
    const bool fails = book_.is_line(LineKind::failure, line.text) ||
                       (quotation && i + 1 == lines_read_ && book_.is_line(LineKind::complaint, line.text) &&
                        !book_.is_line(LineKind::warning, line.text));
    if (!progress && (fails || lines_read_ <= lines_of_a_quotation) && !book_.is_line(LineKind::quoted, line.text)) {
      Event event{.kind = EventKind::error, .message = clip(trim(line.text), max_recent_bytes)};
      event.line = event.first_line = event.last_line = event.last_seen = line.number;
      event.passage = line.passage;
      event.rank = line.rank;
      event.host = line.host;
      event.run = run_of(line.number);
      event.last_words = fails;
      event.later_output = later;
      events.push_back(std::move(event));
      if (fails) continue;
    }
    // A long-running program also reports failures that it goes on from, so there any further line of its own is work.
    constexpr std::int64_t lines_of_a_long_log = 100;
    const bool goes_on = line_ > lines_of_a_long_log && !book_.is_line(LineKind::footer, line.text) &&
                         !book_.is_line(LineKind::other_tool, line.text);
    later.progress_lines += (progress ? bars.shows_work(line.text) : goes_on) ? 1 : 0;
    later.finished = later.finished || book_.is_line(LineKind::finish, line.text);
  }
  return events;
}

std::vector<Event> Timeline::finish(InputFile& file) {
  const auto oldest = recent_.begin() + static_cast<std::ptrdiff_t>(lines_read_ % max_recent_lines);
  std::rotate(recent_.begin(), oldest, recent_.end());
  file.last_working_run = last_working_run_;
  file.first_repeated_line = first_repeated_line_;
  file.pasted = pasted_ || std::ranges::any_of(recent_, [&](const Recent& recent) {
                  return book_.is_line(LineKind::prose, recent.line.text);
                });
  file.not_utf8 = std::ranges::any_of(recent_, [](const Recent& recent) { return is_not_utf8(recent.line.text); });
  for (const auto& [line, in_event] : recent_) {
    if (line_ <= lines_of_an_excerpt && book_.is_line(LineKind::failure, line.text) &&
        !book_.is_line(LineKind::prose, line.text))
      file.failure_lines.push_back(line.number);
  }
  // A footer says least, since a script prints it whatever happened. Work after a finish is another stage's.
  for (const Recent& recent : recent_) {
    for (const LineKind kind : {LineKind::shutdown, LineKind::finish, LineKind::progress, LineKind::footer}) {
      if ((kind == LineKind::footer && file.closing && file.closing != LineKind::progress) ||
          !book_.is_line(kind, recent.line.text))
        continue;
      file.closing = kind;
      file.closing_line = recent.line.number;
      break;
    }
  }
  return last_words();
}

}  // namespace checkfail
