#include "catch.h"
#include "diagnose/diagnose.h"
#include "support/analysis.h"
#include "text/strings.h"

namespace checkfail::test {
namespace {

Diagnosis tell(const std::string& log) {
  static const Rulebook book = rules_from(R"(
cause = [{ id = "lib.gone", title = "Gone", about = "" }, { id = "slow", title = "Slow", about = "" }]
signature = [
  { id = "known", message = "known fault", causes = "lib.gone" },
  { id = "timeout", message = "waited too long", role = "consequence", causes = "slow", summary = "timed out" },
  { id = "warning", message = "cannot see the library", role = "clue", causes = "lib.gone" },
  { id = "vague", message = "no algorithm", causes = "slow", follows = "lib.*" },
  { id = "noise", message = "already registered", role = "harmless", explain = "It is fine." },
  { id = "again", message = "restarting the workers", role = "clue", restart = true },
])");
  return diagnose_with(book, log);
}

std::string origin(const std::string& log) {
  return tell(log).origin.value_or(Event{.message = "none"}).message;
}

std::string traceback(const std::string& message) {
  return "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\n    f()\n" + message + "\n";
}

const std::string steps = "step 1 loss 0.9\nstep 2 loss 0.8\nstep 3 loss 0.7\nstep 4 loss 0.6\nstep 5 loss 0.5\n";

TEST_CASE("consequences yield to the origin, wherever they stand", "[diagnose]") {
  const Diagnosis diagnosis =
      tell("[rank0]: OSError: waited too long\n[rank2]: KeyError: 3\n[rank1]: OSError: waited too long\n");
  CHECK(diagnosis.outcome == Outcome::unrecognized);
  CHECK(diagnosis.origin.value().rank == 2);
  CHECK(diagnosis.related.at(0).summary == "2 other ranks timed out");
  CHECK(tell("OSError: waited too long\nAborted\n").causes.at(0).id == "slow");
}

TEST_CASE("a warning is the origin only of an error that it explains", "[diagnose]") {
  const std::string warning = "W0102 03:04:05.6 42 a.cc:1] cannot see the library\n";
  CHECK(origin(warning + steps + traceback("OSError: no algorithm")) == "cannot see the library");
  CHECK(origin(warning + traceback("KeyError: 3")) == "KeyError: 3");
  CHECK(origin(warning) == "none");
  CHECK(origin("W0102 03:04:05.6 42 a.cc:1] known fault\n" + traceback("OddError: see above")) == "known fault");
}

TEST_CASE("harmless alarms and survived errors are no failure, and are said to be so", "[diagnose]") {
  const Diagnosis diagnosis = tell(
      "E0102 03:04:05.6 42 a.cc:1] already registered\nWARNING: falling back to CPU\n"
      "Traceback (most recent call last):\n  File \"a.py\", line 1, in load\nKeyError: 3\n" +
      steps);
  CHECK(diagnosis.outcome == Outcome::no_failure);
  REQUIRE(diagnosis.related.size() == 2);
  CHECK(diagnosis.related[0].relation == Relation::survived);
  CHECK(diagnosis.related[1].summary == "It is fine.");
  CHECK_HAS(join(diagnosis.notes, ""), "ends abruptly");
  CHECK(origin("Exception ignored in: <function __del__>\n" + traceback("KeyError: 3")) == "none");
}

TEST_CASE("an abort that completed successfully is no finished run", "[diagnose]") {
  const std::string error = "ERROR: known fault\n";
  CHECK(origin(error + "the export completed successfully\n") == "none");
  CHECK(origin(error + "[n1:7] Local abort after MPI_FINALIZE started completed successfully\n") == "known fault");
  const std::string glued = "OSError: known fault[n1:7] Local abort after MPI_FINALIZE started completed successfully";
  CHECK(origin(glued + "\n") == glued);
}

TEST_CASE("output flushed after a crash does not hide it", "[diagnose]") {
  CHECK(origin(traceback("KeyError: 3") + steps) == "KeyError: 3");
  CHECK(origin("F0102 03:04:05.6 42 a.cc:1] no\n\n" + steps + "Training finished\n") == "no");
}

TEST_CASE("of chained and nested exceptions, the real one counts", "[diagnose]") {
  const std::string during = "\nDuring handling of the above exception, another exception occurred:\n\n";
  CHECK(origin(traceback("KeyError: 3") + during + traceback("OSError: known fault")) == "OSError: known fault");
  CHECK(origin(traceback("KeyError: 3") + during + traceback("OSError: cleanup")) == "KeyError: 3");
  CHECK(origin(traceback("KeyError: Caught KeyError in a worker.") + "Original " + traceback("KeyError: 3")) ==
        "KeyError: 3");
  CHECK(origin("  + Exception Group Traceback (most recent call last):\n  |   File \"a.py\", line 9, in <module>\n  | "
               "ExceptionGroup: tasks (1 sub-exception)\n"
               "  +-+---------------- 1 ----------------\n    | Traceback (most recent call last):\n    |   File "
               "\"a.py\", line 2, in f\n    | KeyError: 3\n    +-------------------\n") == "KeyError: 3");
}

TEST_CASE("a thread's first failure is the main one, and a restarted job's last", "[diagnose]") {
  const Diagnosis thread = tell("```\n" + traceback("KeyError: 3") + "```\nThen I tried again:\n```\n" + steps +
                                traceback("OSError: 4") + "```\n");
  CHECK(thread.origin.value().message == "KeyError: 3");
  CHECK(thread.related.at(0).relation == Relation::other_failure);
  CHECK(origin(traceback("KeyError: 3") + "INFO: restarting the workers\n" + traceback("OSError: 4")) == "OSError: 4");
  CHECK(origin(traceback("KeyError: 3") + steps + traceback("OSError: 4")) == "OSError: 4");
}

TEST_CASE("a title yields to the log that it quotes", "[diagnose]") {
  CHECK(tell("Help, known fault\n\n" + traceback("OSError: known fault")).origin.value().line == 6);
  CHECK(origin("OddError\n\n" + traceback("KeyError: 3")) == "KeyError: 3");
  CHECK(origin("OddError\n") == "OddError");
  CHECK(origin("TypeError: no item\n\n" + traceback("TypeError: Head: no item")) == "TypeError: Head: no item");
  CHECK(origin(
            "dies with Check failed: ok again\nF0102 03:04:05.6 42 a.cc:1] Check failed: ok\n    @  0x7f00aa  f()\n") ==
        "Check failed: ok");
}

TEST_CASE("a cut-off title yields to the whole error, and to no other", "[diagnose]") {
  const std::string title = "OSError: run stopped\n\n";
  CHECK(origin(title + "OSError: run stopped by a known fault\n") == "OSError: run stopped by a known fault");
  CHECK(origin(title + "OSError: a known fault\n") == "OSError: run stopped");
  CHECK(origin("[rank0]: " + title + "[rank1]: OSError: run stopped by a known fault\n") == "OSError: run stopped");
}

TEST_CASE("the user's last frame is told from installed code", "[diagnose]") {
  const Diagnosis diagnosis = diagnose(
      "Traceback (most recent call last):\n  File \"/p/train.py\", line 9, in <module>\n  File \"/p/net.py\", line 4, "
      "in forward\n"
      "  File \"/e/lib/python3.12/site-packages/x/y.py\", line 1, in linear\nKeyError: 3\n");
  CHECK(diagnosis.key_frame.value().function == "linear");
  CHECK(diagnosis.user_frame.value().file == "/p/net.py");
}

TEST_CASE("a fingerprint is the crash's, not the machine's", "[diagnose]") {
  const std::string first =
      tell("[rank1]: OSError: cannot map 2.5 GiB of /home/a/libx.so.8 at 0x7f01 on rank 1\n").fingerprint;
  CHECK(first == tell("OSError: cannot map 512 MiB of /opt/b/c/libx.so.8 at 0x55aa on rank 30\n").fingerprint);
  CHECK(first != tell("OSError: cannot map 512 MiB of /opt/b/c/libx.so.9 at 0x55aa on rank 30\n").fingerprint);
  CHECK(tell("Killed\n").fingerprint_weak);
  CHECK(tell("Killed\n").fingerprint == tell("train-1 exited with code 137\n").fingerprint);
  // People store these. They are FNV-1a of "KeyError: 0\n" and of "SIGKILL", and rules play no part in them.
  CHECK(diagnose(traceback("KeyError: 3")).fingerprint == "1-dc0818a8f4ff0eee");
  CHECK(diagnose("Killed\n").fingerprint == "1-c947d3b6fa64c996");
}

TEST_CASE("between files, the first error is found across New Year", "[diagnose]") {
  Findings findings = collect_texts({{"a.log", "F0101 00:00:01.000000 7 a.cc:1] Check failed: later\n"},
                                     {"b.log", "F1231 23:59:59.000000 7 b.cc:1] Check failed: sooner\n"}},
                                    built_in_matcher());
  CHECK(Analysis(built_in_rules(), findings).conclude().origin.value_or(Event()).file == "b.log");
}

TEST_CASE("each step towards the origin says why it was taken", "[diagnose]") {
  const Diagnosis diagnosis = diagnose(
      "ERROR: the cache is stale\nstep 1 loss 2.0\nstep 2 loss 1.9\n"
      "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\nzoo.WombatError: gone\n\n"
      "During handling of the above exception, another exception occurred:\n\n"
      "Traceback (most recent call last):\n  File \"a.py\", line 3, in <module>\n"
      "AssertionError: Torch not compiled with CUDA enabled\n");
  std::vector<std::string> taken;
  for (const OriginStep& step : diagnosis.origin_steps) {
    taken.push_back(std::string(step.step) + " " + std::to_string(step.line));
    CHECK_FALSE(step.reason.empty());
  }
  CHECK(taken == std::vector<std::string>{"survived 1", "first-choice 6", "chain 12"});
}

TEST_CASE("a server's error reply is a failure", "[diagnose]") {
  CHECK(diagnose(R"({"error":"the shelf is bare"})").outcome == Outcome::unrecognized);
  CHECK(diagnose(R"({"object":"error","message":"the shelf is bare"})").outcome == Outcome::unrecognized);
  CHECK(diagnose(R"({"error":""})").outcome == Outcome::no_failure);
}

TEST_CASE("a bare signal follows from an error line across a blank one", "[diagnose]") {
  const Diagnosis diagnosis = diagnose("Loader Error: the table has no rows\n\nSegmentation fault (core dumped)\n");
  CHECK(diagnosis.origin.value_or(Event()).line == 1);
  CHECK(diagnosis.outcome == Outcome::unrecognized);
}

TEST_CASE("a traceback without its last line takes its message from nearby", "[diagnose]") {
  const std::string frames =
      "Traceback (most recent call last):\n  File \"a.py\", line 1, in main\n  File \"b.py\", line 2, in load\n";
  for (const auto& [log, message] : std::vector<std::pair<std::string, std::string>>{
           {"KeyError: 'label'\n\n" + frames, "KeyError: 'label'"},
           {"Could not load the wombat\n" + frames, "Could not load the wombat"},
           {"Loading\n" + frames + "    raise ValueError(\"the wombat has left\")\n",
            "ValueError: the wombat has left"},
           {frames + "ray.exceptions.RayTaskError(KeyError): ray::fit()\n",
            "ray.exceptions.RayTaskError(KeyError): ray::fit()"},
           {"Could not load the wombat\n" + frames + "KeyError: 'label'\n", "KeyError: 'label'"},
           {"KeyError      Traceback (most recent call last)\nCell In[1], line 2\n----> 2 feed()\n", "KeyError"},
           {"Loading\n" + frames, "File \"b.py\", line 2, in load"}}) {
    CAPTURE(log);
    CHECK(origin_of(log).message == message);
  }
  CHECK(origin_of("CUDA out of memory.\nstep 1 loss 0.5\nstep 2 loss 0.4\n" + frames).line == 1);
  CHECK(origin_of("KeyError: 'label'\n\n" + frames).frames.size() == 2);
}

TEST_CASE("ComfyUI's error report is one exception with its frames", "[diagnose]") {
  const Diagnosis diagnosis = diagnose(
      "- **Exception Type:** KeyError\n- **Exception Message:** 'mask'\n## Stack Trace\n```\n"
      "  File \"/ComfyUI/execution.py\", line 3, in execute\n    run()\n\n"
      "  File \"/ComfyUI/custom_nodes/Masks/nodes.py\", line 9, in run\n    image['mask']\n```\n");
  CHECK(diagnosis.origin->message == "KeyError: 'mask'");
  CHECK(diagnosis.raised_by.name == "Masks");
}

TEST_CASE("an exception that is passed on as information is a failure only at the end", "[diagnose]") {
  const std::string line = "[2025-01-23 10:26:28] [INFO] zoo.WombatError: it has left\n";
  CHECK(diagnose(line).outcome == Outcome::unrecognized);
  CHECK(diagnose(line + "step 1 loss 0.5\n").outcome == Outcome::no_failure);
}

TEST_CASE("a known message is recognised without its type, its backticks or its own quotes", "[diagnose]") {
  for (const auto& [whole, damaged] : std::vector<std::pair<std::string, std::string>>{
           {"RuntimeError: Invalid buffer size: 18.00 GB", "Server execution error: Invalid buffer size: 18.00 GB"},
           {"ValueError: height and width must be > 0", "height and width must be > 0"},
           {"RuntimeError: \"unique\" not implemented for 'BFloat16'",
            R"(Error: '"unique" not implemented for \'BFloat16\'')"},
           {"ValueError: need at least one array to stack",
            "Error occurred when executing Sampler:\n\nneed at least one array to stack"},
           {"RuntimeError: no tokenizer was found", R"({"detail": "no tokenizer was found"})"},
           {"ValueError: `.half()` is not supported for quantized model.",
            "ValueError: .half() is not supported for quantized model."}}) {
    CAPTURE(damaged);
    CHECK(diagnose(damaged).signature == diagnose(whole).signature);
    CHECK(diagnose(damaged).outcome == Outcome::diagnosed);
  }
  CHECK(diagnose("WARNING: height and width must be > 0").outcome == Outcome::no_failure);
  CHECK(diagnose("Error running job: could not create a primitive descriptor for a matmul primitive").origin);
}

TEST_CASE("a message on a progress bar's line is read as if it had its own", "[diagnose]") {
  for (const std::string message : {"Assertion failed: wombats == 2, file zoo.cpp, line 3", "the wombat failed to load",
                                    "RuntimeError: CUDA error: uncorrectable ECC error encountered"}) {
    for (const std::string bar :
         {"  0%|    | 0/32 [00:00<?, ?it/s]", " 50%|##  | 1/2 [00:07<00:07, 7.10s/it, loss=0.3]"}) {
      CAPTURE(bar, message);
      CHECK(origin_of(bar + message).message == message);
    }
  }
  CHECK(diagnose("100%|####| 2/2 [00:07<00:00, 7.10s/it]Saved the model to out/").outcome == Outcome::no_failure);
}

TEST_CASE("weak words tell of a failure only at the end of a quoted fragment", "[diagnose]") {
  const std::string words = "the wombat is too large for its burrow\n";
  CHECK(diagnose(words).outcome == Outcome::unrecognized);
  CHECK(diagnose("WARNING: " + words).outcome == Outcome::no_failure);
  CHECK(diagnose("Loading weights: 100%|####| 76/76\n" + words).outcome == Outcome::no_failure);
  CHECK(diagnose(words + "Digging\n").outcome == Outcome::no_failure);
  CHECK(diagnose("Loading\nFeeding\nDigging\n" + words).outcome == Outcome::no_failure);
}

TEST_CASE("unknown lines that tell of a failure one after the other are one message", "[diagnose]") {
  const Event origin = origin_of("Loading\nthe burrow failed to drain\nthe zoo failed to start\n");
  CHECK(origin.message == "the burrow failed to drain\nthe zoo failed to start");
  CHECK(origin.line == 2);
  CHECK(origin_of("the burrow failed to drain\nstep 1 loss 0.5\nthe zoo failed to start\n").line == 3);
}

TEST_CASE("one frame is a failure only if its line raises or asserts", "[diagnose]") {
  const std::string frame = "  File \"zoo.py\", line 4, in feed\n";
  CHECK(diagnose(frame + "    assert wombats\n").origin);
  CHECK(diagnose(frame + "    raise NoWombat\n").origin);
  CHECK_FALSE(diagnose(frame + "    wombats = count()\n").origin);
}

TEST_CASE("an assertion keeps its source line where the frames are cut off", "[diagnose]") {
  CHECK(origin_of("    assert wombats\n           ^^^^^^^\nAssertionError\n").code == "assert wombats");
  CHECK(origin_of("Loading\nAssertionError\n").code.empty());
}

TEST_CASE("a server's error reply keeps all its fields", "[diagnose]") {
  const std::string reply = R"({"error":"HTTPException","detail":"no wombat"})";
  CHECK(origin_of(reply).message == reply);
}

TEST_CASE("a signature that does not hold does not hide a line that tells of a failure", "[diagnose]") {
  CHECK(diagnose("WARNING: command error: '[Errno 2] No such file or directory: 'python''!").origin);
  CHECK_FALSE(diagnose("WARNING: [Errno 2] No such file or directory: 'cache'; continuing").origin);
  CHECK_FALSE(
      diagnose("ERROR: pip's dependency resolver does not currently take into account all the packages that are "
               "installed.\nSuccessfully installed numpy-2.1.0\n")
          .origin);
}

TEST_CASE("a later installation does not take back one that failed", "[diagnose]") {
  CHECK(diagnose("ERROR: No matching distribution found for torch==9\nSuccessfully installed six-1.0\n").origin);
}

TEST_CASE("the panics of Go and Rust are failures, and redirected standard error is none", "[diagnose]") {
  CHECK(origin_of("panic: no wombat\n\ngoroutine 1 [running]:\n").message == "panic: no wombat");
  CHECK(diagnose("thread 'main' (18652) panicked at src/zoo.rs:2:5:\nno wombat\n").origin);
  const std::string header = "2025-04-24 16:53:27 | ERROR | stderr | ";
  CHECK(diagnose(header + "INFO:     Started server process [7]\n").outcome == Outcome::no_failure);
  CHECK(origin_of(header + "KeyError: 'label'\n").exception_type == "KeyError");
}

}  // namespace
}  // namespace checkfail::test
