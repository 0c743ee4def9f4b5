#include "parse/format.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail {
namespace {

// The offset of the bracket that closes the one at `open`.
std::size_t closing_bracket(std::string_view text, std::size_t open) {
  int depth = 0;
  for (std::size_t at = open; at < text.size(); ++at) {
    if (text[at] == '(') ++depth;
    if (text[at] == ')' && --depth == 0) return at;
  }
  return std::string_view::npos;
}

// Nothing marks where the expression ends and the streamed text begins. It ends at the first word that
// follows a whole operand with no operator between them.
std::size_t expression_end(std::string_view text) {
  const auto is_operator = [](char c) { return contains("=!<>&|+-*/%?:^", std::string_view(&c, 1)); };
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(') at = closing_bracket(text, at);
    if (at == std::string_view::npos) break;
    const bool gap = text[at] == ' ' && at > 0 && at + 1 < text.size();
    if (gap && !is_operator(text[at - 1]) && !is_operator(text[at + 1])) return at;
    if (text.substr(at).starts_with(": ") && text[at > 0 ? at - 1 : 0] != ' ') return at;
  }
  return text.size();
}

// "Check failed: a == b (1 vs. 2) why". Abseil, TensorFlow, dmlc and c10 all kept glog's wording.
void read_check(Event& event) {
  static const Pattern check(R"((?:Check failed|CHECK failed): +([^\n]*))");
  // As a person retypes it.
  static const Pattern retyped(R"([Cc]heck failed(?:： ?|:([\w(!])))");
  if (!contains(event.message, " failed")) return;
  event.message = retyped.replace_all(event.message, R"(Check failed: \1)");
  const Match match = check.find(event.message);
  if (!match) return;
  const std::string_view text = match[1];
  const std::size_t end = expression_end(text);
  event.expression = trim(text.substr(0, end));

  const std::string rest = collapse_space(std::string_view(event.message).substr(match.end() - text.size() + end));
  const std::size_t versus = rest.find(" vs. ");
  const std::size_t close = rest.starts_with('(') ? closing_bracket(rest, 0) : 0;
  if (versus < close) event.operands = {rest.substr(1, versus - 1), rest.substr(versus + 5, close - versus - 5)};
}

// A fatal or error line begins with its letter and the date, so those are its only fixed text.
std::vector<std::string> triggers() {
  std::vector<std::string> result{"heck failed", "Check failure", "*** Aborted at", "*** SIG", "Must be non NULL"};
  for (const std::string level : {"E", "F"}) {
    for (const char* start : {"00", "01", "02", "03", "04", "05", "06", "07", "08", "09", "10", "11", "12"}) {
      for (const char* day : {"0", "1", "2", "3"}) result.push_back(level + start + day);
    }
    result.push_back(level + "202");
    result.push_back(level + "203");
  }
  return result;
}

}  // namespace

Format glog_format() {
  const std::string source = R"((?P<source>(?:[A-Za-z]:\\[^\]:]+|[^\s\]]+):\d+)\] ?)";
  return {
      .name = "glog",
      .triggers = triggers(),
      .line_starts = {R"([IWEF](?:\d{4}|\d{8}) \d\d:\d\d:\d+\.\d+ +\w+ \S+:\d+\])",
                      R"(\*\*\* (?:Check failure|Aborted at|SIG[A-Z]+ ))", R"((?:PC: )?@ +0x[0-9a-f]{5,16} )"},
      .headers = {R"(^\s*(?P<level>[IWEF])(?P<time>(?:\d{4}|\d{8}) +\d+:\d\d:[\d.]+) +(?:(?P<pid>\w+) +)?)" + source,
                  R"(^\s*(?P<level>[IWEF]) +)" + source,
                  // What is left when the start of the line is lost.
                  R"(^[\d:. ]*(?P<source>[\w./\\-]+\.(?:cc|cpp|cu|cuh|h|hpp|c):\d+)\] )"},
      .openings =
          {{R"((?:(?P<source>[\w./\\-]+\.\w+:\d+)[\]:] +)?(?P<message>(?:\w+ )?[Cc]heck failed(?:: | \(|：|:[\w(!])))",
            EventKind::check, Extent::paragraph},
           {R"('[^']+' Must be non NULL)", EventKind::check},
           {R"(^\s*\*\*\* (?P<signal>SIG[A-Z]+) \(@\w+\) received by PID (?P<pid>\d+))", EventKind::notice}},
      .markers = {{R"(^[\s*\\]*Check failure stack trace)", Mark::stack},
                  {R"(^\s*\*\*\* Aborted at \d+)", Mark::noise}},
      .cues = {{"Check failed", Cue::failed_check}, {"Check failure", Cue::failure_header}},
      .native_frames =
          {R"(^\s*(?:PC: )?@\s+(?:0x(?P<address>[0-9a-f]+)|[0-9A-F]{8,16}|\(nil\))(?:\s+(?:\d+\s|\(unknown\)\s+\(unknown\)))?\s*(?P<function>.*))"},
      .finish = read_check,
  };
}

}  // namespace checkfail
