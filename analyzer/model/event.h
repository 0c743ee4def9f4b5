#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace checkfail {

using Values = std::map<std::string, std::string, std::less<>>;

// A line's log level. `none` is for a line without a log header.
enum class Severity { none, info, warning, error, fatal };

enum class EventKind {
  check,      // A failed check or assertion.
  fatal,      // A line after which its program stops.
  exception,  // A Python or C++ exception.
  error,      // An error-level line, which a program may survive.
  notice,     // Another program's report that a process died: a signal or an exit code.
  stack,      // Frames whose message is not in the text.
  line,       // Any other line that a signature recognises.
  stall,      // A job that does not move, as its stacks show.
};

std::string_view name_of(Severity severity);
std::string_view name_of(EventKind kind);

// In order of precedence: a debugger is also a package, and a package lies under the standard library's directory.
enum class OwnerKind { debugger, generated, plugin, package, standard_library, application, project, unknown };

std::string_view name_of(OwnerKind kind);

struct CodeOwner {
  OwnerKind kind = OwnerKind::unknown;
  std::string name;     // Of the package, application or plug-in, where that is known.
  std::string version;  // Likewise.
};

struct Frame {
  std::string function;  // Demangled.
  std::string file;
  int line = 0;
  std::string library;
  bool python = false;
  std::string code;           // Its source line, where a Python traceback shows it.
  std::string marked;         // The part of that line under which the traceback has carets.
  CodeOwner owner;            // Set only in a diagnosis.
  std::string folded;         // The kind of frame rule that covers it ("logging"); empty for a frame that matters.
  std::uint64_t offset = 0;   // In its library, where the trace gives that in place of a name.
  std::uint64_t address = 0;  // In its process, where the trace gives that.
  bool from_c_stack = false;  // Python 3.14 and later print these beside the Python frames.
};

// A signature whose patterns match an event. Its conditions are evaluated later, when all facts are known.
struct SignatureMatch {
  std::size_t signature = 0;  // Index into the rulebook's signatures.
  std::size_t offset = 0;     // Where it begins in the message, once white space is collapsed.
  std::size_t length = 0;
  Values captures;
};

// One rank's report of an event whose signature sets `tally`. Kept separately, since merging repeats would lose it.
struct RankReport {
  std::size_t signature = 0;
  std::optional<int> rank;
  std::string host;
  Values captures;
};

// No fewer steps of progress show that a program works again after a crash. A few may be buffered output.
constexpr int steps_of_real_work = 5;

// What the same output stream printed after an event: evidence that the run survived it.
struct LaterOutput {
  int progress_lines = 0;
  bool finished = false;
  bool logged = false;   // The program's logger wrote again. Unlike prints, its records are never held in a buffer.
  bool resumed = false;  // It repeated a record from just before the event, digits aside, as a loop that goes on does.
};

// One thing that went wrong in a log. Repeats are merged into the first.
struct Event {
  EventKind kind = EventKind::line;
  Severity severity = Severity::none;
  std::string message;  // Without log prefixes or frames.
  std::string source;   // The file and line that raised it.
  std::string expression;
  std::vector<std::string> operands;  // Both sides of a failed comparison, or none.
  std::string exception_type;
  std::string code;    // The source line of the innermost Python frame, where the traceback shows it.
  std::string signal;  // "SIGKILL".
  std::optional<std::int64_t> exit_code;
  std::string script;  // The program's file, if the traceback begins at its top, as an uncaught exception's does.
  std::vector<Frame> frames;  // Innermost first.
  std::int64_t frames_omitted = 0;

  std::string file;
  std::int64_t line = 0;        // Where the message begins.
  std::int64_t first_line = 0;  // The span of the first occurrence, frames included.
  std::int64_t last_line = 0;
  std::int64_t last_seen = 0;  // The line of the last repeat in the same file.
  std::int64_t order = 0;      // Increases through the whole input.
  std::int64_t passage = 0;    // Equal for the events of one paste.
  int run = 0;                 // Which run of the program in its file, from 0.
  std::string process;
  std::optional<int> rank;
  std::string host;
  std::string time;  // As the logger wrote it.
  std::int64_t count = 1;
  std::set<int> ranks;  // Every rank that reported it.

  std::int64_t chain = 0;      // Shared by exceptions that Python chained together; 0 for none.
  bool wraps = false;          // It only wraps another event, which follows it.
  bool ignored = false;        // Raised in a destructor or at exit, where Python ignores it.
  bool handled = false;        // The program caught it and logged it.
  bool excused = false;        // The error record above its traceback says that the program goes on.
  bool relayed = false;        // An exception without frames, after words of the program that tell of a failure.
  bool in_prose = false;       // Quoted inside a person's sentence.
  bool of_other_tool = false;  // A shell, a utility or the C runtime wrote it.
  bool clipped = false;
  bool retried = false;      // The next line says that the program tries again.
  bool last_words = false;   // No format or rule knows the line. It is near the end, and its words tell of a failure.
  bool diverged = false;     // The first step of a loss that stays NaN or infinite.
  bool from_status = false;  // Made from the program's exit status, not from a log.
  bool printed_by_test = false;  // In a failed test's output, which does not show that it is why the test failed.
  LaterOutput later_output;      // After the last repeat.
  Values stall;                  // What rules read of a stall: wait, summary, seconds, ranks_waiting and pid.
  std::vector<SignatureMatch> matches;
  std::vector<RankReport> rank_reports;
};

// Returns the message's first non-blank line, joined with the next if it only introduces that one. Empty if none.
std::string first_line(const Event& event);

}  // namespace checkfail
