// What is printed after an error: the rest of its message, another failure, or proof that the run went on.

#include "catch.h"
#include "support/analysis.h"

namespace checkfail::test {
namespace {

std::string raised(const std::string& message) {
  return "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\n    f()\n" + message + "\n";
}

std::string message_of(const std::string& log) {
  return diagnose(log).origin.value_or(Event{.message = "none"}).message;
}

TEST_CASE("an exception's message ends before what other programs print next", "[diagnose]") {
  for (const std::string next : {"double free or corruption (!prev)\n", "/usr/bin/python3: No module named evaluate\n",
                                 "run.sh: line 9: ffmpeg: command not found\n"}) {
    INFO(next);
    CHECK(message_of(raised("ValueError: no wombat") + next) == "ValueError: no wombat");
  }
}

TEST_CASE("a message that Python wrote ends before the program's buffered output", "[diagnose]") {
  const std::string buffered = "CUDA out of memory, so the batch is now 8\n";
  CHECK(message_of(raised("KeyError: 'label'") + buffered) == "KeyError: 'label'");
  CHECK(message_of(raised("ValueError: no wombat\nAdd one.")) == "ValueError: no wombat\nAdd one.");
}

TEST_CASE("a catch-all does not read the output that is flushed after an exception", "[diagnose]") {
  for (const std::string error : {"ValueError: no wombat", "AssertionError: Ring attention requires xfuser package."}) {
    INFO(error);
    CHECK(diagnose(raised(error) + "Notice: ffmpeg is not installed.\n").signature ==
          diagnose(raised(error)).signature);
  }
}

TEST_CASE("a message that quotes a command keeps its output", "[diagnose]") {
  const std::string message = "RuntimeError: Error building extension 'op': [1/2] nvcc\n/bin/sh: 1: nvcc: not found";
  CHECK(message_of(raised(message)) == message);
}

TEST_CASE("a command that was killed comes before the next one's error", "[diagnose]") {
  const std::string missing = raised("FileNotFoundError: [Errno 2] No such file or directory: 'out/config.json'");
  const Diagnosis diagnosis = diagnose("Converting\nrun.sh: line 3:  4121 Killed    python convert.py\n" + missing);
  CHECK(diagnosis.origin.value().signal == "SIGKILL");
  CHECK(diagnosis.causes.at(0).id == "memory.host-exhausted");
  CHECK(diagnose("Killed\n" + missing).causes.at(0).id == "data.file-missing");  // A title.
  CHECK(message_of("Starting\nrun.sh: line 3:  4121 Killed    python old_server.py\n" + raised("KeyError: 3")) ==
        "KeyError: 3");
  CHECK(diagnose("Starting\nTerminated\n" + missing).causes.at(0).id == "data.file-missing");
}

TEST_CASE("a rerun takes back only the crashes of what was run again", "[diagnose]") {
  const std::string first = "Preparing the shards\n" + raised("KeyError: 'label'");
  const std::string start = "Loading the configuration\nUsing the first device\nBuilding the tokenizer\n";
  const std::string crash =
      "Traceback (most recent call last):\n  File \"b.py\", line 1, in <module>\n    g()\nKeyError: 3\n";
  std::string work;
  for (int i = 1; i <= 6; ++i) work += "step " + std::to_string(i) + " loss 2.0\n";
  CHECK(message_of(first + start + crash + start + work) == "KeyError: 'label'");
  CHECK(message_of(first + start + crash + "Preparing the shards\n" + start + work) == "none");
  CHECK(message_of(first + start + raised("KeyError: 3") + start + work) == "none");
}

TEST_CASE("an exception that is logged and raised again is reported with its frames", "[diagnose]") {
  const std::string words = "mat1 and mat2 shapes cannot be multiplied (2x5 and 4x3)";
  const std::string record =
      "2026-01-01 10:00:00 ERROR Node fit failed: " + words + "\n2026-01-01 10:00:00 INFO Closing\n";
  CHECK(message_of(record + raised("RuntimeError: " + words)) == "RuntimeError: " + words);
  CHECK(message_of(record + raised("RuntimeError: the pipeline has failed")) == "Node fit failed: " + words);
}

TEST_CASE("an exception that the program skips is survived if the run then finishes", "[diagnose]") {
  const std::string skipped = "2026-01-01 10:00:00 ERROR skipping the table\n" + raised("KeyError: 3");
  CHECK(message_of(skipped + "2026-01-01 10:00:01 INFO Pipeline completed successfully\n") == "none");
  CHECK(message_of(skipped + "2026-01-01 10:00:01 INFO Closing\n") == "KeyError: 3");
}

TEST_CASE("a warning explains only a crash that follows it closely", "[diagnose]") {
  const std::string warning = "time=2026-01-01T06:26:47Z level=WARN source=a.go:3 msg=\"CUDA error: out of memory\"\n";
  const std::string crash = "SIGSEGV: segmentation violation\n";
  std::string loading;
  for (int i = 0; i < 20; ++i) loading += "load_tensors: layer assigned to device CPU\n";
  CHECK(diagnose(loading + warning + crash).causes.at(0).id == "memory.gpu-exhausted");
  CHECK(diagnose(warning + loading + crash).origin.value().signal == "SIGSEGV");
  CHECK(diagnose(loading + crash + warning).origin.value().signal == "SIGSEGV");
}

TEST_CASE("a logged exception is survived if the program says so and logs on", "[diagnose]") {
  const std::string error = "ConnectionError: no wombat";
  const std::string logged = "ERROR:root:batch 1 failed, skipping\n" + raised(error);
  const std::string work = "INFO:httpx:HTTP Request: POST http://127.0.0.1/chat \"HTTP/1.1 200 OK\"\n";
  CHECK(message_of(logged + work) == "none");
  CHECK(message_of(logged + "INFO:root:connected\n" + raised("KeyError: 3")) == "KeyError: 3");
  // Prints are flushed as a process dies, and other ranks log until they are stopped.
  CHECK(message_of(logged + "step 1 loss 0.9\nstep 2 loss 0.8\n") == error);
  CHECK(message_of(logged + work + "srun: error: n1: task 0: Exited with exit code 1\n") == error);

  const std::string retried = "WARNING:root:attempt 1 failed, retrying\n" + raised(error);
  CHECK(message_of(retried + "WARNING:root:attempt 2 failed, retrying\n" + work) == "none");
  CHECK(message_of(retried + work) == error);  // The last attempt, and then the script's next command.
}

TEST_CASE("a loop that logs an exception and comes round again has survived it", "[diagnose]") {
  const std::string failed = "INFO:root:m1.csv: 300 rows\nERROR:root:could not read m2.csv\n" + raised("KeyError: 3");
  const std::string bar = "100%|#####| 3/3 [00:00<00:00, 9.1it/s]\n";
  CHECK(message_of(failed + "INFO:root:m3.csv: 250 rows\n" + bar) == "none");
  CHECK(message_of(failed + "INFO:root:evaluating\n" + bar) == "KeyError: 3");  // The script's next command.
}

TEST_CASE("a server that only logs on has not survived its engine's exception", "[diagnose]") {
  const std::string idle = "INFO:engine:Running: 0 reqs\n";
  const std::string failed =
      "ERROR:engine:Engine failed\nTraceback (most recent call last):\n  File \"a.py\", line 9, in step\nKeyError: 3\n";
  CHECK(message_of(idle + failed + idle + raised("ZooError: the engine is dead")) == "KeyError: 3");
}

TEST_CASE("a table whose first column is E is not a failed test", "[diagnose]") {
  CHECK(message_of("E    #       LOSS NER  SCORE\n  0       0     50.00   0.00\n") == "none");
}

TEST_CASE("a bar that is redrawn as the program dies is not progress", "[diagnose]") {
  const auto bar = [](const std::string& name, const std::string& step) {
    return name + ":  " + step + "0%|##   | " + step + "/10 [00:01<00:02,  2.1it/s]\n";
  };
  for (const std::string error : {"ERROR:root:no wombat\n", "Could not write the wombat\n"}) {
    INFO(error);
    CHECK(message_of(bar("Step", "3") + error + bar("Step", "4") + bar("Step", "4") + bar("Eval", "1")) != "none");
    CHECK(message_of(error + bar("Step", "4") + bar("Step", "5") + bar("Step", "6")) == "none");
  }
}

TEST_CASE("the steps that are flushed after Hydra's traceback do not clear it", "[diagnose]") {
  const std::string caught = "Traceback (most recent call last):\n  File \"a.py\", line 9, in main\nKeyError: 3\n\n";
  const std::string steps = "step 1 loss 0.5\nstep 2 loss 0.4\nstep 3 loss 0.3\n";
  CHECK(message_of(caught + steps) == "none");
  CHECK(message_of(caught + "Set the environment variable HYDRA_FULL_ERROR=1 for a complete stack trace.\n" + steps) ==
        "KeyError: 3");
}

TEST_CASE("Typer's traceback is uncaught, though it lacks the top frames", "[diagnose]") {
  const std::string boxed =
      "╭── Traceback (most recent call last) ──╮\n│ /w/train.py:7 in main │\n╰──────────╯\nKeyError: 3\n";
  const std::string steps = "step 1 loss 0.5\nstep 2 loss 0.4\nstep 3 loss 0.3\n";
  CHECK(message_of(boxed + steps) == "KeyError: 3");
  CHECK(message_of("ERROR:root:bad batch\n" + boxed + steps) == "none");
}

TEST_CASE("an exception that the program only printed is survived if it then finishes", "[diagnose]") {
  const std::string printed = "could not parse completion: ValueError: no wombat\n\n";
  CHECK(message_of(printed + "{'train_runtime': 1.9}\n") == "none");
  CHECK(message_of(printed + "All done\n") == "ValueError: no wombat");
}

TEST_CASE("a search goes on from a failed trial", "[diagnose]") {
  const std::string failed =
      "[W 2026-01-01 06:19:18,121] Trial 3 failed with parameters: {'heads': 3} because of the following error: "
      "AssertionError('embed_dim must be divisible by num_heads').\n"
      "Traceback (most recent call last):\n  File \"_optimize.py\", line 210, in _run_trial\n"
      "AssertionError: embed_dim must be divisible by num_heads\n";
  CHECK(message_of(failed) != "none");
  CHECK(message_of(failed + "[I 2026-01-01 06:19:18,368] Trial 4 finished with value: 1.1\n") == "none");
}

TEST_CASE("an exception without a message gives way to the next of its chain", "[diagnose]") {
  CHECK(message_of(
            "Traceback (most recent call last):\n  File \"/v/site-packages/zoo/a.py\", line 1, in f\nStopIteration\n\n"
            "During handling of the above exception, another exception occurred:\n\n" +
            raised("ZooError: no wombat")) == "ZooError: no wombat");
}

}  // namespace
}  // namespace checkfail::test
