#include "catch.h"
#include "parse/format.h"
#include "search/pattern.h"
#include "support/analysis.h"

namespace checkfail::test {
namespace {

// What the parsers find with no signature to help them, by triggers alone.
std::vector<Event> parse(const std::string& log) {
  static const Rulebook none = rules_from("");
  static const Matcher matcher = make_matcher(none);
  const std::string quiet(40, '\n');
  std::vector<Event> events = collect_bytes("log", quiet + log + quiet, matcher, {Reading::triggered}).events;
  for (Event& event : events) event.line -= static_cast<std::int64_t>(quiet.size());
  return events;
}

TEST_CASE("every format's patterns compile", "[parse]") {
  for (const Format& format : all_formats()) {
    std::vector<std::string> sources;
    for (const auto* list :
         {&format.line_starts, &format.headers, &format.introductions, &format.native_frames, &format.python_frames})
      sources.insert(sources.end(), list->begin(), list->end());
    for (const Opening& opening : format.openings) sources.push_back(opening.pattern);
    for (const Marker& marker : format.markers) sources.push_back(marker.pattern);
    for (const CuePattern& cue : format.cues) sources.push_back(cue.pattern);
    for (const std::string& source : sources) {
      INFO(source);
      CHECK(Pattern(source).error().empty());
    }
  }
}

TEST_CASE("a retyped colon is fixed", "[parse]") {
  CHECK(parse("KeyError:'a'").at(0).message == "KeyError: 'a'");
  CHECK(parse("训练时，AssertionError：no channels").at(0).message == "AssertionError: no channels");
  CHECK(parse("check failed：n > 0 (0 vs. 0)").at(0).expression == "n > 0");
  CHECK(parse("Check failed:n > 0 (0 vs. 0)").at(0).expression == "n > 0");
}

TEST_CASE("the innermost frame's source line is kept", "[parse]") {
  const std::string outer = "Traceback (most recent call last):\n  File \"a.py\", line 9, in <module>\n    main()\n";
  const std::string inner = "  File \"a.py\", line 2, in main\n";
  CHECK(parse(outer + inner + "    assert ok(x)\n           ^^^^^\nAssertionError").at(0).code == "assert ok(x)");
  CHECK(parse(outer + inner + "AssertionError").at(0).code.empty());
  CHECK(parse(outer + "Cell In[3], line 2\n      1 x = 1\n----> 2 assert ok(x)\n      3 y = 2\n\nAssertionError: ")
            .at(0)
            .code == "assert ok(x)");
  CHECK(parse(outer + "│ a.py:2 in main   │\n│   1 x = 1   │\n│ ❱ 2 │   assert ok(x)   │\n╰──╯\nAssertionError")
            .at(0)
            .code == "assert ok(x)");
}

TEST_CASE("an exception is found behind another worker's source line", "[parse]") {
  const std::string frame = "Traceback (most recent call last):\n  File \"a.py\", line 9, in <module>\n";
  CHECK(parse(frame + "    run(code)OSError: no room").at(0).message == "OSError: no room");
  CHECK(parse(frame + "    except (KeyError) as OSError: pass\nKeyError: 3").at(0).message == "KeyError: 3");
}

TEST_CASE("other C and C++ runtimes' last words are read", "[parse]") {
  CHECK(parse("Terminating due to uncaught exception 0x3855a0 of type std::range_error").at(0).exception_type ==
        "std::range_error");
  CHECK(parse("lib/gpu.c:27: assert(n > 0) failed (cosmoaddr2line app 45003c)").at(0).source == "lib/gpu.c:27");
}

TEST_CASE("a failed check is read behind every prefix", "[parse]") {
  for (const std::string prefix :
       {"F0102 03:04:05.678901  42 net.cc:65] ", "F20240412 03:04:05.678901 42 net.cc:65] ",
        "F0000 00:00:1712345678.123456 42 net.cc:65] ", "F net.cc:65] ", "2020-01-02 03:04:05.678901: F net.cc:65] ",
        "[03:04:05] logging.h:308: [03:04:05] net.cc:65: ", "[F102 03:04:05.678 net.cc:65] ",
        "05.678901 42 net.cc:65] ", "[F  4/11 15:16: 2.660 net.cc:65 GetBlock] ", "my run dies with F net.cc:65] ",
        "### F0102 03:04:05.678901 42 net.cc:65] "}) {
    INFO(prefix);
    const Event event = parse(prefix + "Check failed: a.size() == f(b, c) (3 vs. (4)) sizes differ").at(0);
    CHECK(event.kind == EventKind::check);
    CHECK(event.message == "Check failed: a.size() == f(b, c) (3 vs. (4)) sizes differ");
    CHECK(event.source == "net.cc:65");
    CHECK(event.expression == "a.size() == f(b, c)");
    CHECK(event.operands == std::vector<std::string>{"3", "(4)"});
  }
  CHECK(parse("F0102 03:04:05.678901 42 C:\\Program Files\\a.cc:6] Check failed: ok(x) No such (a vs. b)")
            .at(0)
            .operands.empty());
}

TEST_CASE("each format's error is found, without its prefix", "[parse]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"F0102 03:04:05.678901 42 a.cpp:1] Unknown thing", "Unknown thing"},
      {"[mutex.cc : 12] RAW: Check x == 0 failed: held", "Check x == 0 failed: held"},
      {"2020-01-02 03:04:05.678901: E tensorflow/a.cc:1] it broke", "it broke"},
      {"[rank1]:[E227 23:07:54.3224 Group.cpp:629] [Rank 1] it broke", "it broke"},
      {"[libprotobuf FATAL google/protobuf/common.cc:61] it broke", "it broke"},
      {"n1:10:11 [0] transport/net.cc:3 NCCL WARN it broke", "it broke"},
      {"2024-02-23 12:12:19.24 [E:onnxruntime:Default, a.cc:15 Get] it broke", "it broke"},
      {"[01/02/2024-03:04:05] [TRT] [E] 4: it broke", "4: it broke"},
      {"src/llama.cpp:168: GGML_ASSERT(n > 0) failed", "GGML_ASSERT(n > 0) failed"},
      {"app: main.c:7: main: Assertion `n > 0' failed.", "Assertion `n > 0' failed."},
      {"a.cu:9: f: block: [0,0,0], thread: [3,0,0] Assertion `i < n` failed.", "Assertion `i < n` failed."},
      {"terminate called after throwing an instance of 'E'\n  what():  it broke",
       "terminate called after throwing an instance of 'E'\nwhat():  it broke"},
      {"Error Message Summary:\n------------\nOddError: \n\nit broke\n\n at (/p/a.cc:6)\nmore",
       "OddError:\nit broke\n at (/p/a.cc:6)"},
      {"2024-01-02 03:04:05,678 - train - ERROR - it broke", "it broke"},
      {"[ 812.345678] NVRM: Xid (PCI:0000:3b:00): 79, gone", "NVRM: Xid (PCI:0000:3b:00): 79, gone"},
      {" 7%|█ | 7/99 [00:01<00:09]ValueError: it broke", "ValueError: it broke"},
      {"ImportErrorImportError: : it broke", "ImportError: it broke"},
  };
  for (const auto& [log, message] : cases) {
    INFO(log);
    const std::vector<Event> events = parse(log);
    REQUIRE(events.size() == 1);
    CHECK(events[0].message == message);
  }
}

TEST_CASE("routine lines are no events", "[parse]") {
  CHECK(parse("[50] test-error:0.027\ntrain error: 0.12\n2024-01-02 03:04:05 INFO caught KeyError: 3, going on\nKilled "
              "3 birds\nerrors: 0\n")
            .empty());
}

TEST_CASE("each kind of stack gives its frames, innermost first", "[parse]") {
  const std::vector<std::string> logs{
      // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): long logs are wrapped.
      "F0102 03:04:05.6 42 a.cc:1] no\n*** Check failure stack trace: ***\n    @     0x7ff7576f  _ZN1a5innerEv\n    @  "
      "   0x7ff7576e  outer",
      "*** SIGSEGV received at time=1700000000 on cpu 3 ***\nPC: @     0x7f00aa11  (unknown)  a::inner()\n    @     "
      "0x7f00aa12         96  outer",
      "[03:04:05] a.cc:1: Check failed: no\nStack trace:\n  [bt] (0) /l/a.so(a::inner()+0x2b) [0x7f01]\n  [bt] (1) "
      "/l/a.so(outer+0x1) [0x7f02]",
      "RuntimeError: no\nException raised from f at a.cpp:3 (most recent call first):\nframe #0: a::inner() + 0x6b "
      "(0x7ffa in /l/a.so)\nframe #1: outer + 0x1 (0x7ffb in /l/a.so)",
      "C++ Traceback (most recent call last):\n0   outer(int)\n1   a::inner()\n\nError Message Summary:\nFatalError: "
      "no",
      "Traceback (most recent call last):\n  1: outer\n  0: a::inner()\n        at /s/a.cc:3\nTVMError: no",
      "Program received signal SIGSEGV, Segmentation fault.\n#0  0x00007fb46bf905f7 in a::inner (n=1) at a.cc:3\n#1  "
      "0x00007fb46bf905f8 in outer () from /l/a.so",
      "[n1:01234] Signal: Segmentation fault (11)\n[n1:01234] [ 0] /l/a.so(_ZN1a5innerEv+0x1)[0x7f01]\n[n1:01234] [ 1] "
      "/l/a.so(outer+0x2)[0x7f02]",
      "*** Error in `p': free(): invalid pointer ***\n======= Backtrace: "
      "=========\n/l/a.so(_ZN1a5innerEv+0x1)[0x7f01]\n./p(outer+0x2)[0x7f02]",
      "Fatal Python error: Aborted\n\nThread 0x7f (most recent call first):\n  File \"t.py\", line 9 in "
      "wait\n\nCurrent thread 0x7e (most recent call first):\n  File \"a.py\", line 2 in inner\n  File \"a.py\", line "
      "5 in outer",
      "Traceback (most recent call last):\n  File \"a.py\", line 5, in outer\n    inner()\n  File \"a.py\", line 2, in "
      "inner\n    raise KeyError(\"OSError: x\")\nqueue.Empty",
      "Traceback (most recent call last): File \"a.py\", line 5, in outer inner() File \"a.py\", line 2, in inner d[k] "
      "KeyError: 3",
      "KeyError    Traceback (most recent call last)\nFile ~/a.py:5, in outer(x)\n----> 5 inner()\n\n/l/b.py in "
      "inner(y)\n      1 # KeyError: never\n\nKeyError: 3",
      "╭── Traceback (most recent call last) ──╮\n│ /l/a.py:5 in outer   │\n│ ❱ 5 inner()  │\n│ /l/a.py:2 in inner   "
      "│\n╰───────╯\nKeyError: 3",
      "=== FAILURES ===\n____ test_it ____\na.py:5: in outer\n    inner()\na.py:2: in inner\n    d[k]\nE   KeyError: 3",
  };
  for (const std::string& log : logs) {
    INFO(log);
    const std::vector<Event> events = parse(log);
    REQUIRE(events.size() == 1);
    CHECK(events[0].kind != EventKind::stack);
    REQUIRE(events[0].frames.size() == 2);
    CHECK_HAS(events[0].frames[0].function, "inner");
    CHECK_LACKS(events[0].frames[0].function, "_Z");
    CHECK(events[0].frames[1].function.starts_with("outer"));
  }
}

TEST_CASE("notices give their signal or exit code", "[parse]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"Killed", "SIGKILL"},
      {"run.sh: line 2: 15362 Segmentation fault      python train.py", "SIGSEGV"},
      {"段错误 (核心已转储)", "SIGSEGV"},
      {"zsh: illegal hardware instruction  python", "SIGILL"},
      {"E1225 09:10:04.868000 16284 api.py:1002] failed (exitcode: -7) local_rank: 0 (pid: 1) of binary: p", "SIGBUS"},
      {"srun: error: n07: task 3: Killed", "SIGKILL"},
      {"train-1 exited with code 137", "SIGKILL"},
      {"      Exit Code:    139", "SIGSEGV"},
      {"mpirun noticed that process rank 2 with PID 0 on node n1 exited on signal 6 (Aborted).", "SIGABRT"},
  };
  for (const auto& [log, signal] : cases) {
    INFO(log);
    CHECK(parse(log).at(0).signal == signal);
  }
  for (const std::string code : {"-1073741819", "3221225477", "0xC0000005"})
    CHECK(parse("The process ended with return code " + code).at(0).exit_code == 0xC0000005);
  CHECK(parse("Out of memory: Killed process 4242 (python) total-vm:9kB").at(0).process == "4242");
}

TEST_CASE("interleaved writers are pulled apart, and repeats counted", "[parse]") {
  const std::vector<Event> events = parse(
      "[rank0]: Traceback (most recent call last):\n[rank1]: Traceback (most recent call last):\n[rank0]:   File "
      "\"a.py\", line 1, in zero\n"
      "[rank1]:   File \"a.py\", line 2, in one\n[rank1]: OSError: no\n[rank0]: KeyError: 3\n[rank2]: OSError: no");
  REQUIRE(events.size() == 2);
  CHECK(events[0].frames.at(0).function == "one");
  CHECK(events[0].line == 5);
  CHECK(events[0].ranks == std::set{1, 2});
  CHECK(events[1].frames.at(0).function == "zero");
}

TEST_CASE("a message goes on past the frames set into it", "[parse]") {
  const Event event = parse(
                          "OddError: Graph execution error:\n\nDetected at node 'n' defined at (most recent call "
                          "last):\n    File \"a.py\", line 1, in f\n      g()\nNode: 'n'\nthe reason")
                          .at(0);
  CHECK(event.message == "OddError: Graph execution error:\nNode: 'n'\nthe reason");
}

TEST_CASE("Python's C stack adds the frames inside the last call, and leaves the fingerprint", "[parse]") {
  const std::string python = R"(Fatal Python error: Segmentation fault

Current thread 0x00007f20fad2a740 [python] (most recent call first):
  File "/job/crash.py", line 5 in <module>

)";
  const Diagnosis diagnosis = test::diagnose(python + R"(Current thread's C stack trace (most recent call first):
  Binary file "/venv/bin/python", at _Py_DumpStack+0x4a [0x555809034397]
  Binary file "/lib/libc.so.6", at +0x3c050 [0x7f20fad6b050]
  Binary file "/job/kernels.so", at +0x116c [0x7f20faa3f16c]
  Binary file "/job/kernels.so", at launch+0x1d [0x7f20faa3f1d0]
  Binary file "/venv/bin/python", at _PyEval_EvalFrameDefault+0xccc [0x55580907d36c]
  Binary file "/venv/bin/python", at Py_RunMain+0x10 [0x55580907a245]
)");
  const std::vector<Frame> frames = diagnosis.origin.value_or(Event()).frames;
  REQUIRE(frames.size() == 4);
  CHECK(frames[1].offset == 0x116c);
  CHECK(frames[2].function == "launch");
  CHECK(frames[3].file == "/job/crash.py");
  CHECK(diagnosis.fingerprint == test::diagnose(python).fingerprint);
}

}  // namespace
}  // namespace checkfail::test
