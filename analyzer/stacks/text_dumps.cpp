#include "stacks/text_dumps.h"

#include <algorithm>

#include "stacks/sample_json.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr std::size_t max_dump_lines = 50000;
constexpr std::int64_t max_gap_in_a_dump = 2000;
constexpr std::size_t max_field = 300;

}  // namespace

TextDumps::Dump* TextDumps::open_dump(const Line& line) {
  const auto open = open_.find(line.stream);
  return open == open_.end() ? nullptr : &dumps_[open->second];
}

TextDumps::Dump& TextDumps::begin(Tool tool, const Line& line) {
  open_[line.stream] = dumps_.size();
  return dumps_.emplace_back(Dump{tool, {.rank = line.rank, .line = line.number}});
}

bool TextDumps::read_heading(const Line& line) {
  static const Pattern heading(
      R"(^\s*(?:(?P<py_spy>Python v3\.\d+\S* \()|Thread (?P<id>\w+) \((?P<state>idle|active|active\+gil)\))"
      R"(|Traceback for thread (?P<pystack>\d+)|(?P<timeout>Timeout \([\d:.]+\)!))"
      R"(|(?P<faulthandler>(?:Current t|T)hread 0x[0-9a-f]+(?: \[[^\]]*\])? \(most recent call first\))))");
  const Match match = heading.find(line.text);
  if (!match) return false;
  const auto is = [&](const char* group) { return !match.named(group).empty(); };
  Dump* open = open_dump(line);
  const auto threads_of = [&](Tool tool) -> std::vector<ThreadSample>& {
    return (open != nullptr && open->tool == tool ? *open : begin(tool, line)).process.threads;
  };
  if (is("py_spy")) {
    begin(Tool::py_spy, line);
  } else if (is("state") && open != nullptr) {
    threads_of(Tool::py_spy)
        .push_back(
            {.id = to_integer(match.named("id")).value_or(0), .state = match.named("state") == "idle" ? 'S' : 'R'});
  } else if (is("pystack")) {
    threads_of(Tool::pystack).push_back({.id = to_integer(match.named("pystack")).value_or(0)});
  } else if (is("timeout") && !crashed_) {
    begin(Tool::faulthandler, line).process.program = "timeout";
  } else if (is("faulthandler") && !crashed_) {
    threads_of(Tool::faulthandler).emplace_back();
  } else {
    return false;
  }
  return true;
}

void TextDumps::read_body(const Line& line, Dump& dump) {
  static const Pattern py_spy(R"(^\s*(?P<function>\S+) \((?P<file>.+\.py|<[^>]+>):(?P<line>\d{1,9})\)\s*$)");
  static const Pattern others(
      R"re(^\s*(?:\(Python\) )?File "(?P<file>[^"]+)", line (?P<line>\d{1,9}),? in (?P<function>\S+))re");
  const Match match = (dump.tool == Tool::py_spy ? py_spy : others).find(line.text);
  if (!match && indent_of(line.text) == 0) open_.erase(line.stream);
  if (dump.process.threads.empty()) return;
  std::vector<Frame>& frames = dump.process.threads.back().frames;
  if (match) {
    Frame frame{.function = clip(without_class(match.named("function")), max_field),
                .file = clip(match.named("file"), max_field),
                .line = static_cast<int>(to_integer(match.named("line")).value_or(0)),
                .python = true};
    // py-spy leaves out the directory that a module was imported from, which is what tells a library's file.
    if (dump.tool == Tool::py_spy) frame.file.insert(0, rules_.look_up("shortened-file", frame.file).value_or(""));
    frames.push_back(std::move(frame));
  } else if (dump.tool == Tool::pystack && indent_of(line.text) > 0 && !frames.empty() && frames.back().code.empty()) {
    frames.back().code = clip(trim(line.text), max_field);
  }
}

bool TextDumps::take(const Line& line) {
  crashed_ = crashed_ || contains(line.text, "Fatal Python error") || contains(line.text, "Windows fatal exception");
  if (lines_kept_ > max_dump_lines || line.number - last_line_ > max_gap_in_a_dump) open_.clear();
  if (lines_kept_ > max_dump_lines || trim(line.text).empty()) return false;
  if (!read_heading(line)) {
    Dump* open = open_dump(line);
    if (open == nullptr) return false;
    read_body(line, *open);
  }
  ++lines_kept_;
  last_line_ = line.number;
  const Dump* open = open_dump(line);
  return open != nullptr && open->tool != Tool::faulthandler;
}

std::vector<ProcessSample> TextDumps::finish() {
  std::vector<ProcessSample> processes;
  for (auto& [tool, process] : dumps_) {
    std::vector<ThreadSample>& threads = process.threads;
    std::erase_if(threads, [](const ThreadSample& thread) { return thread.frames.empty(); });
    if (threads.empty()) continue;
    // The other two list the newest thread first, and PyStack the outermost frame.
    if (tool != Tool::py_spy) std::ranges::reverse(threads);
    process.pid = threads[0].id;
    for (std::size_t at = 0; at < threads.size(); ++at) {
      threads[at].id = static_cast<std::int64_t>(at);
      if (tool == Tool::pystack) std::ranges::reverse(threads[at].frames);
    }
    // Without its first line, faulthandler's dump could be that of a crash.
    if (tool == Tool::faulthandler && process.program.empty()) process.program = "faulthandler";
    processes.push_back(std::move(process));
  }
  return processes;
}

}  // namespace checkfail
