#include "parse/lexer.h"

#include <algorithm>

#include "search/demangle.h"
#include "search/digit_blind.h"
#include "search/hosts.h"
#include "search/pattern_set.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr std::size_t max_frame_field_bytes = 1000;
constexpr std::size_t max_header_bytes = 600;

// One kind of pattern from every format, with what each stands for.
template <typename Meaning>
struct Table {
  Table(const std::vector<std::pair<std::string, Meaning>>& rows, bool anchored) : set(sources(rows), anchored) {
    for (const auto& row : rows) meanings.push_back(row.second);
  }

  static std::vector<std::string> sources(const std::vector<std::pair<std::string, Meaning>>& rows) {
    std::vector<std::string> result;
    result.reserve(rows.size());
    for (const auto& row : rows) result.push_back(row.first);
    return result;
  }

  Meaning operator[](int index) const { return meanings[static_cast<std::size_t>(index)]; }

  PatternSet set;
  std::vector<Meaning> meanings;
};

template <typename Meaning, typename Add>
Table<Meaning> gather(Add add, bool anchored = false) {
  std::vector<std::pair<std::string, Meaning>> rows;
  for (const Format& format : all_formats()) add(format, rows);
  return Table<Meaning>(rows, anchored);
}

Pattern any_of(std::vector<std::string> Format::*list) {
  std::vector<std::string> sources;
  for (const Format& format : all_formats())
    sources.insert(sources.end(), (format.*list).begin(), (format.*list).end());
  return Pattern(join(sources, "|"));
}

Severity severity_of(std::string_view level) {
  switch (lowered(level).front()) {
    case 'f':
    case 'c':
      return Severity::fatal;
    case 'e':
      return Severity::error;
    case 'w':
      return Severity::warning;
    default:
      return Severity::info;
  }
}

std::optional<int> small_integer(std::string_view digits) {
  const auto number = digits.size() < 9 ? to_integer(digits) : std::nullopt;
  return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

// Windows' status codes are printed signed, unsigned or in hexadecimal.
std::optional<std::int64_t> exit_code_of(std::string_view text) {
  constexpr std::int64_t wrap = 1LL << 32U;
  const auto code = to_integer(text);
  return code && *code < -wrap / 8 ? *code + wrap : code;
}

Event event_of(const Opening& opening, const Match& match, std::string_view body) {
  Event event;
  event.kind = opening.kind;
  const std::string_view message = match.named("message");
  event.message =
      trim(body.substr(message.empty() ? match.begin() : static_cast<std::size_t>(message.data() - body.data())));
  event.source = match.named("source");
  event.exception_type = match.named("type");
  event.process = match.named("pid");
  if (can_be_host(match.named("host"))) event.host = match.named("host");
  event.rank = small_integer(match.named("rank"));
  event.exit_code = exit_code_of(match.named("code"));
  event.signal = event.exit_code ? signal_of_exit_code(*event.exit_code) : signal_name(match.named("signal"));
  return event;
}

}  // namespace

std::vector<std::string_view> split_glued(std::string_view line) {
  static const Pattern start = any_of(&Format::line_starts);
  // Indentation, list markers, a label such as Paddle's "[SignalInfo: " and a logger's own header may precede the
  // start of a line.
  const auto only_leads_in = [](std::string_view before) {
    return before.find_first_not_of(" \t|+>*\\") == std::string_view::npos || before.ends_with("Info: ") ||
           (before.size() < max_header_bytes && trim(read_record(before).body).empty());
  };
  // Routine lines differ only in their digits. This pattern ignores which digits, so its cached result covers them all.
  static const Pattern near_start(digit_blind(start.source()).value_or(start.source()));
  const std::size_t inside = indent_of(line) + 1;
  std::vector<std::string_view> pieces;
  if (!near_start.find(line, inside) || !start.find(line, inside)) return pieces;
  std::size_t begin = 0;
  for (Match match = start.find(line); match; match = start.find(line, match.end())) {
    const std::string_view before = line.substr(begin, match.begin() - begin);
    if (only_leads_in(before)) continue;
    pieces.push_back(trim_end(before));
    begin = match.begin();
  }
  pieces.push_back(line.substr(begin));
  return pieces;
}

Record read_record(std::string_view line) {
  static const auto headers = gather<const Format*>(
      [](const Format& format, auto& rows) {
        for (const std::string& pattern : format.headers) rows.emplace_back(pattern, &format);
      },
      true);
  constexpr int max_headers = 3;
  Record record{.text = line, .body = line};
  for (int stacked = 0; stacked < max_headers; ++stacked) {
    const std::string_view start = record.body.substr(0, max_header_bytes);
    const std::vector<int> found = headers.set.matching(start);
    if (found.empty()) break;
    const Match match = headers.set[found.front()].take(start);
    const auto take = [&](std::string_view group, std::string_view& field) {
      if (const std::string_view text = match.named(group); !text.empty()) field = text;
    };
    if (!record.has_header) record.format = headers[found.front()];
    record.has_header = true;
    record.silent = record.silent || !match.named("silent").empty();
    take("source", record.source);
    take("time", record.time);
    take("pid", record.process);
    if (can_be_host(match.named("host"))) take("host", record.host);
    if (const auto rank = small_integer(match.named("rank"))) record.rank = rank;
    const std::string_view level = match.named("error").empty() ? match.named("level") : "error";
    if (!level.empty() && record.severity != Severity::fatal) record.severity = severity_of(level);
    const std::size_t kept = match.named("keep").size();
    record.body.remove_prefix(match.end() - kept);
    if (kept > 0) break;
  }
  return record;
}

std::optional<FoundMark> find_mark(std::string_view body) {
  static const auto markers = gather<Mark>([](const Format& format, auto& rows) {
    for (const Marker& marker : format.markers) rows.emplace_back(marker.pattern, marker.mark);
  });
  const std::vector<int> found = markers.set.matching(body);
  if (found.empty()) return std::nullopt;
  FoundMark result{markers[found.front()]};
  if (result.mark == Mark::subject) {
    const Match match = markers.set[found.front()].take(body);
    result.rank = small_integer(match.named("rank"));
    if (can_be_host(match.named("host"))) result.host = match.named("host");
  }
  return result;
}

std::optional<FoundFrame> find_frame(std::string_view body) {
  static const auto frames = gather<bool>([](const Format& format, auto& rows) {
    for (const std::string& pattern : format.native_frames) rows.emplace_back(pattern, false);
    for (const std::string& pattern : format.python_frames) rows.emplace_back(pattern, true);
  });
  const std::vector<int> found = frames.set.matching(body);
  if (found.empty()) return std::nullopt;
  const Match match = frames.set[found.front()].take(body);
  Frame frame;
  frame.python = frames[found.front()];
  frame.function = clip(demangle(trim(match.named("function"))), max_frame_field_bytes);
  frame.file = clip(match.named("file"), max_frame_field_bytes);
  frame.line = small_integer(match.named("line")).value_or(0);
  frame.library = clip(match.named("library"), max_frame_field_bytes);
  frame.offset = std::strtoull(std::string(match.named("offset")).c_str(), nullptr, 16);
  frame.address = std::strtoull(std::string(match.named("address")).c_str(), nullptr, 16);
  frame.from_c_stack = !match.named("c_stack").empty();
  return FoundFrame{std::move(frame), body.substr(match.end())};
}

std::optional<FoundOpening> find_opening(std::string_view body) {
  static const auto openings = gather<const Opening*>([](const Format& format, auto& rows) {
    for (const Opening& opening : format.openings) rows.emplace_back(opening.pattern, &opening);
  });
  // A plain "error:" only opens an event where nothing more specific is on the line.
  const auto place = [&](const Opening& opening, const Match& match) {
    const std::size_t begin = match.begin() + indent_of(match[0]);
    return std::pair(opening.kind == EventKind::error, begin);
  };
  const Opening* best = nullptr;
  Match best_match;
  for (const int index : openings.set.matching(body)) {
    Match match = openings.set[index].take(body);
    if (best == nullptr || place(*openings[index], match) < place(*best, best_match)) {
      best = openings[index];
      best_match = std::move(match);
    }
  }
  if (best == nullptr) return std::nullopt;
  return FoundOpening{event_of(*best, best_match, body), best->extent, body.substr(0, best_match.begin())};
}

Match find_cue(Cue cue, std::string_view text) {
  static const std::vector<std::pair<Cue, Pattern>> patterns = [] {
    std::vector<std::pair<Cue, Pattern>> all;
    for (const Format& format : all_formats()) {
      for (const CuePattern& each : format.cues) all.emplace_back(each.cue, Pattern(each.pattern));
    }
    return all;
  }();
  for (const auto& [meaning, pattern] : patterns) {
    if (meaning != cue) continue;
    if (Match match = pattern.find(text)) return match;
  }
  return {};
}

bool is_introduction(std::string_view message) {
  static const Pattern introduction = any_of(&Format::introductions);
  message = trim(message);
  return message.empty() || introduction.matches(message.substr(message.rfind('\n') + 1));
}

std::string logger_of(const Record& record) {
  if (!record.has_header) return "";
  return std::string(record.format->name).append(name_of(record.severity)).append(record.source);
}

std::string_view without_bars(std::string_view body) {
  static const Pattern bars(R"(^\s+\| ?)");
  const Match match = contains(body, "|") ? bars.find(body) : Match();
  return match ? body.substr(match.end()) : body;
}

void finish_event(Event& event) {
  for (const Format& format : all_formats()) {
    if (format.finish != nullptr) format.finish(event);
  }
}

}  // namespace checkfail
