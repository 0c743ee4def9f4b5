#include "stacks/sample_json.h"

#include <algorithm>
#include <limits>

#include "text/json.h"

namespace checkfail {
namespace {

// Differences and products of these numbers must not overflow.
std::int64_t counter_at(const Json& object, const char* key) {
  return std::clamp<std::int64_t>(number_at(object, key), 0, std::int64_t{1} << 54U);
}

int int_at(const Json& object, const char* key) {
  return static_cast<int>(std::min<std::int64_t>(counter_at(object, key), std::numeric_limits<int>::max()));
}

OrderedJson thread_json(const ThreadSample& thread) {
  OrderedJson frames = OrderedJson::array();
  for (const Frame& frame : thread.frames) {
    frames.push_back({{"function", frame.function}, {"file", frame.file}, {"line", frame.line}});
    if (!frame.code.empty()) frames.back()["code"] = frame.code;
  }
  return {{"id", thread.id},
          {"state", std::string(1, thread.state)},
          {"channel", thread.channel},
          {"call", thread.call},
          {"target", thread.target},
          {"timed", thread.timed},
          {"holds_gil", thread.holds_gil},
          {"ticks", thread.ticks},
          {"waits", thread.waits},
          {"bytes", thread.bytes},
          {"changing", thread.changing},
          {"loop", thread.loop},
          {"frames", frames}};
}

ThreadSample read_thread(const Json& json) {
  ThreadSample thread{.id = counter_at(json, "id"),
                      .state = text_at(json, "state")[0],
                      .channel = text_at(json, "channel"),
                      .call = text_at(json, "call"),
                      .target = text_at(json, "target"),
                      .timed = child(json, "timed") == true,
                      .holds_gil = child(json, "holds_gil") == true,
                      .ticks = counter_at(json, "ticks"),
                      .waits = counter_at(json, "waits"),
                      .bytes = counter_at(json, "bytes"),
                      .changing = child(json, "changing") == true,
                      .loop = text_at(json, "loop")};
  for (const Json& frame : list_at(json, "frames")) {
    thread.frames.push_back({.function = text_at(frame, "function"),
                             .file = text_at(frame, "file"),
                             .line = int_at(frame, "line"),
                             .python = true,
                             .code = text_at(frame, "code")});
  }
  return thread;
}

}  // namespace

std::string without_class(std::string_view function) {
  return std::string(function.substr(function.rfind('.') + 1));
}

std::string to_json_lines(const std::vector<ProcessSample>& samples) {
  std::string text;
  for (const ProcessSample& sample : samples) {
    OrderedJson threads = OrderedJson::array();
    for (const ThreadSample& thread : sample.threads) threads.push_back(thread_json(thread));
    text += to_printable_text({{"stack_sample", 1},
                               {"host", sample.host},
                               {"pid", sample.pid},
                               {"parent", sample.parent},
                               {"rank", or_null(sample.rank)},
                               {"program", sample.program},
                               {"time", sample.time},
                               {"listens", sample.listens},
                               {"unread", or_null(sample.unread)},
                               {"threads", threads}},
                              -1);
  }
  return text;
}

std::vector<ProcessSample> read_samples(std::string_view text, int& damaged) {
  std::vector<ProcessSample> samples;
  std::int64_t line = 0;
  for (std::size_t start = text.find(sample_opening), end = 0; start != std::string_view::npos; start = end) {
    end = text.find(sample_opening, start + 1);
    const std::string_view record = text.substr(start, end - start);
    const Json json = parse_json(record.substr(0, record.rfind('}') + 1));
    ProcessSample sample{.host = text_at(json, "host"),
                         .pid = counter_at(json, "pid"),
                         .parent = counter_at(json, "parent"),
                         .program = text_at(json, "program"),
                         .time = counter_at(json, "time"),
                         .listens = child(json, "listens") == true,
                         .unread = text_at(json, "unread"),
                         .line = ++line};
    if (child(json, "rank").is_number()) sample.rank = int_at(json, "rank");
    for (const Json& thread : list_at(json, "threads")) sample.threads.push_back(read_thread(thread));
    if (sample.threads.empty()) {
      ++damaged;
    } else {
      samples.push_back(std::move(sample));
    }
  }
  return samples;
}

std::vector<ProcessSample> read_py_spy_json(std::string_view text) {
  std::vector<ProcessSample> samples;
  const Json threads = parse_json(text);
  if (!threads.is_array()) return samples;
  for (const Json& json : threads) {
    const std::int64_t pid = counter_at(json, "pid");
    if (samples.empty() || samples.back().pid != pid) samples.push_back({.pid = pid, .line = 1});
    ThreadSample thread{.id = counter_at(json, "os_thread_id"),
                        .state = child(json, "active") == true ? 'R' : 'S',
                        .holds_gil = child(json, "owns_gil") == true};
    for (const Json& frame : list_at(json, "frames")) {
      if (int_at(frame, "line") == 0) continue;  // A native frame.
      thread.frames.push_back({.function = without_class(text_at(frame, "name")),
                               .file = text_at(frame, "filename"),
                               .line = int_at(frame, "line"),
                               .python = true});
    }
    std::vector<ThreadSample>& all = samples.back().threads;
    const bool main = thread.id == pid || text_at(json, "thread_name") == "MainThread";
    all.insert(main ? all.begin() : all.end(), std::move(thread));
  }
  return samples;
}

}  // namespace checkfail
