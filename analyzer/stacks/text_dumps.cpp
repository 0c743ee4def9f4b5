#include "stacks/text_dumps.h"

#include <algorithm>

#include "stacks/sample_json.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr std::size_t max_frames_kept = 50000;
constexpr std::size_t max_field = 300;

}  // namespace

void TextDumps::begin(Tool tool, std::int64_t number, std::optional<int> rank) {
  tool_ = tool;
  ++frames_;
  dumps_.push_back({.rank = rank, .line = number});
  tools_.push_back(tool);
}

void TextDumps::add_thread(ThreadSample thread) {
  ++frames_;
  dumps_.back().threads.push_back(std::move(thread));
}

bool TextDumps::add_frame(std::string_view line) {
  static const Pattern py_spy(R"(^\s*(?P<function>\S+) \((?P<file>.+\.py|<[^>]+>):(?P<line>\d{1,9})\)$)");
  static const Pattern others(
      R"re(^\s*(?:\(Python\) )?File "(?P<file>[^"]+)", line (?P<line>\d{1,9}),? in (?P<function>\S+))re");
  const Match match = (tool_ == Tool::py_spy ? py_spy : others).find(line);
  if (!match || dumps_.back().threads.empty()) return false;
  Frame frame{.function = clip(without_class(match.named("function")), max_field),
              .file = clip(match.named("file"), max_field),
              .line = static_cast<int>(to_integer(match.named("line")).value_or(0)),
              .python = true};
  // py-spy leaves out the directory that a module was imported from, which is what tells a library's file.
  if (tool_ == Tool::py_spy) frame.file.insert(0, rules_.look_up("shortened-file", frame.file).value_or(""));
  dumps_.back().threads.back().frames.push_back(std::move(frame));
  ++frames_;
  return true;
}

bool TextDumps::take(std::string_view line, std::int64_t number, std::optional<int> rank) {
  static const Pattern heading(
      R"(^\s*(?:(?P<py_spy>Python v3\.\d+\S* \()|Thread (?P<id>\w+) \((?P<state>idle|active|active\+gil)\))"
      R"(|Traceback for thread (?P<pystack>\d+)|(?P<timeout>Timeout \([\d:.]+\)!))"
      R"(|(?P<faulthandler>(?:Current t|T)hread 0x[0-9a-f]+(?: \[[^\]]*\])? \(most recent call first\))))");
  crashed_ = crashed_ || contains(line, "Fatal Python error") || contains(line, "Windows fatal exception");
  if (frames_ > max_frames_kept) {
    tool_ = Tool::none;
    return false;
  }
  line = trim_end(line);
  const Match match = heading.find(line);
  const auto is = [&](const char* group) { return match && !match.named(group).empty(); };
  if (is("py_spy")) {
    begin(Tool::py_spy, number, rank);
  } else if (is("state") && tool_ == Tool::py_spy) {
    add_thread({.id = to_integer(match.named("id")).value_or(0), .state = match.named("state") == "idle" ? 'S' : 'R'});
  } else if (is("pystack")) {
    if (tool_ != Tool::pystack) begin(Tool::pystack, number, rank);
    add_thread({.id = to_integer(match.named("pystack")).value_or(0)});
  } else if ((is("timeout") || is("faulthandler")) && !crashed_) {
    if (is("timeout") || tool_ != Tool::faulthandler || rank != dumps_.back().rank) begin(Tool::faulthandler, number, rank);
    if (is("timeout")) dumps_.back().program = "timeout";
    if (is("faulthandler")) add_thread({});
  } else if (reading() && !line.empty() && !add_frame(line)) {
    // What else is indented is a native frame, a local variable, or in PyStack's dump a frame's source line.
    if (indent_of(line) == 0) tool_ = Tool::none;
    if (tool_ == Tool::pystack && indent_of(line) == 8 && !dumps_.back().threads.back().frames.empty()) {
      std::string& code = dumps_.back().threads.back().frames.back().code;
      if (code.empty()) code = clip(trim(line), max_field);
    }
  }
  return tool_ == Tool::py_spy || tool_ == Tool::pystack;
}

std::vector<ProcessSample> TextDumps::finish() {
  for (std::size_t i = 0; i < dumps_.size(); ++i) {
    std::vector<ThreadSample>& threads = dumps_[i].threads;
    std::erase_if(threads, [](const ThreadSample& thread) { return thread.frames.empty(); });
    if (threads.empty()) continue;
    // The other two list the newest thread first, and PyStack the outermost frame.
    if (tools_[i] != Tool::py_spy) std::ranges::reverse(threads);
    dumps_[i].pid = threads[0].id;
    for (std::size_t at = 0; at < threads.size(); ++at) {
      threads[at].id = static_cast<std::int64_t>(at);
      if (tools_[i] == Tool::pystack) std::ranges::reverse(threads[at].frames);
    }
    // Without its first line, faulthandler's dump could be that of a crash.
    if (tools_[i] == Tool::faulthandler && dumps_[i].program.empty()) dumps_[i].program = "faulthandler";
  }
  std::erase_if(dumps_, [](const ProcessSample& dump) { return dump.threads.empty(); });
  return std::move(dumps_);
}

}  // namespace checkfail
