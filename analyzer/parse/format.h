#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/event.h"

namespace checkfail {

// How far an event's message runs past its first line.
enum class Extent {
  line,       // Only over indented lines.
  paragraph,  // To the next blank line, log record or stack.
  summary,    // Over blank lines too, until a line has Cue::end_of_summary.
};

// A line that begins an event. The message starts at the group `message`, or else where the pattern matched.
// Other groups: source, type, signal, code, pid, rank, host.
struct Opening {
  std::string pattern;
  EventKind kind;
  Extent extent = Extent::line;
};

// A line that affects how nearby lines are parsed, but is not an event itself.
enum class Mark {
  traceback,        // Frames follow, outermost first, and then their message.
  leading_stack,    // The same, innermost first.
  stack,            // The previous event's frames follow.
  traceback_after,  // The previous exception's frames follow, outermost first. Without one, this is noise.
  own_stack,        // The same, replacing the frames read so far, which came from another thread.
  other_stack,      // Another thread's frames follow.
  inset,            // Frames follow that are part of a message, which goes on after them.
  aside,            // Frames follow that belong to no failure.
  chained,          // The next exception was raised while the last was handled.
  ignored,          // Python ignores the next exception.
  summary,          // The next non-blank line begins an exception's message.
  subject,          // Names the rank or host that the next notice is about.
  noise,            // Ignored; does not end a message or a traceback.
};

struct Marker {
  std::string pattern;
  Mark mark;
};

// Text patterns that the parser checks for in one specific state.
enum class Cue {
  program_top,         // A function's name: a traceback that begins in it begins at the top of the program.
  announcement,        // At the start of a message: it announces an error, whose reason follows as a separate line.
  reason,              // At the start of a message: it is that reason.
  failed_check,        // In a fatal line: it is a failed check.
  end_of_summary,      // In a line of a Mark::summary's message: it is the last.
  new_traceback,       // In a line without a prefix: it does not continue another stream's C++ log record.
  original_traceback,  // In a traceback's header: it contains the error that the open message only wraps.
  hook_header,  // In a traceback's header: unless it was logged, an exception hook printed it, without the top frames.
  failure_header,     // In a stack's header: it indicates a failure even if no frame follows.
  traceback_frame,    // In a Python frame: it belongs to a traceback, and so comes before its message.
  failing_line,       // At the start of a quoted source line: the pointer to the line that failed.
  type_in_header,     // A traceback's header that names the exception's type, in the first group.
  failing_statement,  // A source line that is there to fail: it raises or asserts.
  raise_statement,    // A source line: it raises the first group, with the second as its message.
  exception_name,     // At the start of the line after frames: an exception's type, as the first group.
};

struct CuePattern {
  std::string pattern;
  Cue cue;
};

// What follows a format's `headers`.
enum class HeaderUse {
  library_log,      // A library's log records.
  application_log,  // A program's own records. A traceback after a warning or an error there was caught and logged.
  error_source,     // An error, and the header's source is where that was raised.
  test_failure,     // A line within a traceback. At the error level and without a type, it is a failed assert.
};

// What one family of programs prints. All patterns are RE2. The parser is the same for all formats.
struct Format {
  std::string name;
  // At least one of these literals is on, or shortly before, every line that begins an event in this format.
  std::vector<std::string> triggers;
  // Text that only ever begins a line. Where it is found mid-line, a newline was lost or output was interleaved.
  std::vector<std::string> line_starts;
  // A logger's prefix, anchored. Groups: level (or error, for an error under another name), time, pid, source,
  // rank, host, silent (for tracing), and keep, its end, which stays in the message.
  std::vector<std::string> headers;
  HeaderUse header_use = HeaderUse::library_log;
  std::string assert_type;  // For HeaderUse::test_failure: the exception type of a failed assert.
  std::vector<Opening> openings;
  // The end of a message that only introduces the real one, which may follow after blank lines.
  std::vector<std::string> introductions;
  std::vector<Marker> markers;
  std::vector<CuePattern> cues;
  // A stack frame. Groups: function, file, line, library, offset, address and c_stack.
  std::vector<std::string> native_frames;
  std::vector<std::string> python_frames;
  // Optional: extracts more fields from a finished event's message, whichever format produced the event.
  void (*finish)(Event&) = nullptr;
};

// When two formats match at the same position in a line, the earlier one in this list wins.
const std::vector<Format>& all_formats();

// A signal's name from its name, number or description ("SIGKILL", "9", "Killed"); empty if it is none of these.
std::string signal_name(std::string_view text);

// The signal that an exit code stands for (-9, 137); empty if there is none.
std::string signal_of_exit_code(std::int64_t code);

Format glog_format();
Format abseil_format();
Format tensorflow_format();
Format dmlc_format();
Format c10_format();
Format paddle_format();
Format protobuf_format();
Format nccl_format();
Format onnxruntime_format();
Format tensorrt_format();
Format ggml_format();
Format cxx_runtime_format();
Format gdb_format();
Format open_mpi_format();
Format faulthandler_format();
Format python_format();
Format shell_format();
Format windows_format();
Format launcher_format();
Format slurm_format();
Format container_format();
Format kernel_format();
Format logger_format();

}  // namespace checkfail
