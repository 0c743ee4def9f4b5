#include "parse/format.h"
#include "search/pattern.h"

namespace checkfail {
namespace {

// Two processes that write at once can produce "ImportErrorImportError: : why".
void undo_splicing(Event& event) {
  const std::string type = event.exception_type;
  const std::size_t length = (type + type).find(type, 1);
  if (type.empty() || length == type.size() || !event.message.starts_with(type)) return;
  static const Pattern colons("^[: ]+");
  event.exception_type = type.substr(0, length);
  event.message = event.exception_type + ": " + colons.replace_all(event.message.substr(type.size()), "");
}

// A person who retypes an error may drop the space after its colon, or type a full-width colon.
void repair_colon(Event& event) {
  static const Pattern retyped(R"(^([\w.]+)(?::(['"])|： ?))");
  const std::string& type = event.exception_type;
  if (!type.empty() && event.message.starts_with(type) && event.message.compare(type.size(), 2, ": ") != 0)
    event.message = retyped.replace_all(event.message, R"(\1: \2)");
}

// ComfyUI's error report has the type and the message as two fields.
void join_fields(Event& event) {
  static const Pattern fields(R"(^([\w.]+)\s*\n\s*Exception Message: ?)");
  if (!event.exception_type.empty()) event.message = fields.replace_all(event.message, R"(\1: )");
}

void read_exception(Event& event) {
  join_fields(event);
  undo_splicing(event);
  repair_colon(event);
  event.wraps = event.wraps || event.exception_type.ends_with("ExceptionGroup");
}

}  // namespace

// Tracebacks as CPython, IPython, rich and pytest print them.
Format python_format() {
  const std::string type =
      R"((?P<type>(?:[A-Za-z_]\w*\.)*(?:_?[A-Z]\w*(?:Error|Exception|ExceptionGroup)|KeyboardInterrupt|StopIteration|Exception|ExceptionGroup)))";
  const std::string group_bar = R"(^\s*(?:[|+] +)*)";
  return {
      .name = "python",
      .triggers = {"Traceback (most",   "Error:",
                   "Error\n",           "Error\r",
                   "Error：",           "Exception:",
                   "Exception：",       "Error(",
                   "KeyboardInterrupt", "File \"",
                   "File \\\"",         "File &quot;",
                   "Exception ignored", "Exception has occurred",
                   "= FAILURES =",      "= ERRORS =",
                   "(see above for",    "Invalid",
                   "Exception Type:",   "Exception Message:",
                   "!!! Exception"},
      .line_starts = {R"((?:[A-Z]\w+ +)?Traceback \(most recent call last\))", R"(File "[^"]+", line \d+)",
                      "During handling of the above exception", "The above exception was the direct cause"},
      .headers =
          {R"(^(?P<level>E)(?: {3}(?P<keep> *(?:[^ #]|$))|$))",  // pytest. "E    #" heads spaCy's table of epochs.
           R"(^(?P<source>\S.{0,300}?\.py:\d+): (?P<keep>\w*(?P<level>Warning): ))"},
      .header_use = HeaderUse::test_failure,
      .assert_type = "AssertionError",
      .openings = {{R"((?:^|[^\w./\\<-])(?P<message>)" + type +
                        R"((?: \(see above for traceback\))?(?:: |:$|:[A-Za-z\[]|:['"]\w|：)))",
                    EventKind::exception, Extent::paragraph},
                   {R"(^\s*(?P<message>)" + type + R"()\s*$)", EventKind::exception},
                   {R"(^\s*(?P<message>(?P<type>(?:[a-z_]\w*\.)+(?:\w*error|Error|\w*Invalid\w*)): ))",
                    EventKind::exception, Extent::paragraph},
                   // A caught exception's repr, and the forms in which ComfyUI shows one.
                   {R"((?:(?i:exception|error|failed)\w*: |> exception=)(?P<message>)" + type + R"(\(["'\d]))",
                    EventKind::exception},
                   {R"(^Exception Type: (?P<message>(?P<type>[\w.]+))\s*$)", EventKind::exception, Extent::paragraph},
                   {R"(^(?:!!! Exception during processing ?!!!|Exception Message:) \S)", EventKind::error},
                   {R"(^\s*Exception has occurred: (?P<message>(?P<type>[\w.]+)))", EventKind::exception,
                    Extent::paragraph}},
      .introductions = {":$", R"(\(note: full exception trace is shown [^\n]*\)$)"},
      .markers =
          {{R"(Traceback \(most recent call last\))", Mark::traceback},
           {R"(^╭─+ Traceback \(most)", Mark::traceback},            // Rich cuts the title to a narrow box.
           {R"(^_{3,} \S.* _{3,}$|^Traceback:$)", Mark::traceback},  // pytest and Streamlit.
           {R"(^Stack Trace\s*$)", Mark::traceback_after},           // ComfyUI's error report.
           {group_bar + "(?:During handling of the above exception|The above exception was the direct cause)",
            Mark::chained},
           {R"(^\s*(?:Exception ignored (?:in|on|while)|Error in atexit\._run_exitfuncs))", Mark::ignored},
           {R"(^\s*(?:Stack \(most recent call last\)|Call stack:|Object allocated at))", Mark::aside},
           {R"(^\s*(?:\+?-?\+-{8,}.*|\[Previous line repeated .*|\d+ frames|[\^~ ]{3,}|[-=_*─ ]{8,}|╰─.*|╭(?:─)+ ?|""")$)",
            Mark::noise},
           {R"(^\S+\.py:\d+: \w+(?:Error|Exception)$|^(?:FAILED|ERROR) \S+\.py\b)", Mark::noise},
           // The traceback that follows has the reason.
           {"^ImportError(?: while importing test module |: Failed to import test module)", Mark::noise}},
      .cues = {{R"(Traceback \(most)", Cue::new_traceback},
               {R"(^\s*Original)", Cue::original_traceback},
               {R"(call last\) ─)", Cue::hook_header},  // Rich, under Typer.
               {"Traceback", Cue::failure_header},
               {"^(?:<module>|_run_module_as_main)$", Cue::program_top},
               {", in ", Cue::traceback_frame},
               {R"(^([A-Z]\w+) +Traceback \(most)", Cue::type_in_header},  // IPython.
               {"^(?:raise|assert) ", Cue::failing_statement},
               {R"(^raise ([\w.]+)\([rf]?["'](.{8,}?)(?:["']\)?(?: from \w+)?)?$)", Cue::raise_statement},
               {R"(^(?:-+> *|(?:│ )?❱ *)\d+ (?:│| )*)", Cue::failing_line},  // IPython and rich.
               {R"(^((?:[a-z_]\w*\.)+\w+|_?[A-Z][a-z]+(?:[A-Z]\w*)+|Empty|Full|error|[A-Z]{2,}[a-z]\w*)(?:: |:?$))",
                Cue::exception_name}},
      .python_frames =
          {
              group_bar +
                  R"re((?:> )?File ["“](?P<file>[^"]+?)(?:"|”), line (?P<line>\d+)(?:, in (?P<function>\S+))?)re",
              R"(^\s*File (?P<file>[^"\s].*?):(?P<line>\d+)(?:, in (?P<function>[^\s(]+).*)?\s*$)",  // IPython 8.
              R"(^\s*(?P<file>(?:Cell|Input) In ?\[\d+\]), (?:line (?P<line>\d+))?.*)",
              R"(^\s*(?P<file><ipython-input-[^>]+>|\S.{0,300}?\.pyx?c?) in (?P<function>[\w<][\w<>.: ]*)(?:\(.*)?$)",  // IPython 7.
              R"(^\s*│ (?P<file>[^\s│]+\.py):(?P<line>\d+) +in +(?P<function>[\w<>]+)?.*)",  // rich.
              R"(^(?P<file>\S+\.py):(?P<line>\d+):(?: in (?P<function>\S+))?\s*$)",          // pytest.
          },
      .finish = read_exception,
  };
}

}  // namespace checkfail
