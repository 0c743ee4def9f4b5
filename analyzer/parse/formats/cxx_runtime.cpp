#include "parse/format.h"

namespace checkfail {
namespace {

// Threads that die together interleave their lines, and the what() of one may come much later.
void note_missing_reason(Event& event) {
  if (event.message.starts_with("terminate called") && event.message.find("what()") == std::string::npos)
    event.wraps = true;
}

}  // namespace

// What the C and C++ runtimes and the dynamic loader print as a program dies.
Format cxx_runtime_format() {
  return {
      .name = "c++",
      .triggers = {"terminate called",
                   "terminating",
                   "Terminating due",
                   "assert(",
                   "what():",
                   "Assertion",
                   "*** Error in",
                   "smashing detected",
                   "overflow detected",
                   "glibc detected",
                   "free(): ",
                   "malloc(): ",
                   "realloc(): ",
                   "munmap_chunk(): ",
                   "malloc_consolidate(): ",
                   "double free",
                   "corrupted ",
                   "Backtrace:",
                   "while loading shared",
                   "lookup error",
                   "relocation error",
                   "Sanitizer:",
                   "panicked at",
                   "panic: ",
                   "SIGSEGV",
                   "SIGABRT",
                   "SIGILL",
                   "SIGBUS",
                   "SIGFPE",
                   "pure virtual method"},
      .line_starts = {"terminate called "},
      .openings =
          {
              {R"(terminate called (?:after throwing an instance of '(?P<type>[^']*)'|without an active exception|recursively))",
               EventKind::exception},
              {R"(^\s*(?P<message>what\(\): ))", EventKind::exception, Extent::paragraph},
              {R"(libc\+\+abi(?:\.dylib)?: (?P<message>terminating\b(?:.*? of type (?P<type>[\w:]+\w))?))",
               EventKind::exception, Extent::paragraph},
              // FreeBSD's libcxxrt.
              {R"(Terminating due to uncaught exception 0x\w+ of type (?P<type>[\w:]+\w))", EventKind::exception},
              // glibc's assert(), and a device-side assert, which also names its block and thread.
              {R"((?P<source>[\w./\\+-]+:\d+):? .*?(?P<message>Assertion ?(?:[`'"].*|\S.*' )failed))",
               EventKind::check},
              {R"((?P<message>Assertion ?`.*[`'] ?failed))", EventKind::check},
              {R"((?P<source>[\w./+-]+:\d+): (?P<message>assert\(.*\) failed))", EventKind::check},
              {R"(^\s*(?:\w+: )?(?P<message>Assertion failed[:!]))", EventKind::check},
              {R"(\*\*\* (?:Error in `|glibc detected|stack smashing detected|buffer overflow detected))",
               EventKind::fatal},
              {R"(^\s*(?:(?:free|malloc|realloc|munmap_chunk|malloc_consolidate)\(\): \w|double free or corruption|corrupted (?:size vs|double-linked)|pure virtual method called))",
               EventKind::fatal},
              {R"((?:\S+: )?(?:error while loading shared libraries|symbol lookup error|relocation error): )",
               EventKind::fatal},
              {R"(==\d+== ?ERROR: (?P<message>\w+Sanitizer: ))", EventKind::fatal},
              // The runtimes of Go and Java, under servers and bindings.
              {R"(^(?:# +)?(?P<message>(?P<signal>SIG(?:SEGV|ABRT|ILL|BUS|FPE))(?:: [a-z]| \(0x\w+\) at pc)))",
               EventKind::notice},
              {R"(^thread '[^']*' (?:\(\d+\) )?panicked at )", EventKind::error, Extent::paragraph},
              {R"(^panic: \S)", EventKind::fatal},
          },
      .markers = {{R"(^\s*=+ Backtrace: =+)", Mark::stack}, {R"(^\s*=+ Memory map: =+)", Mark::noise}},
      .cues = {{"^terminate called", Cue::announcement}, {R"(^what\(\):)", Cue::reason}},
      // backtrace_symbols, with or without a frame number.
      .native_frames =
          {R"(^\s*(?:\[ ?\d+\] |#?\d+ +)?(?P<library>[\w./+-]+) ?\((?:\+0x(?P<offset>[0-9a-f]+)|(?P<function>[^()+\s]*)(?:\+0x[0-9a-f]+)?)\) ?\[0x[0-9a-f]+\])",
           R"(^\s*(?:\[ ?\d+\] )?(?P<library>[\w./+-]+) ?\[0x[0-9a-f]+\]\s*$)"},
      .finish = note_missing_reason,
  };
}

}  // namespace checkfail
