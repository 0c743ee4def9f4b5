#include <fmt/format.h>

#include <functional>
#include <random>

#include "catch.h"
#include "diagnose/diagnose.h"
#include "support/analysis.h"
#include "support/corpus.h"
#include "text/strings.h"

// Seeded properties: what stands around a run does not change how it ended.

namespace checkfail::test {
namespace {

std::string answer(const std::string& log, Reading reading = Reading::automatic) {
  const Diagnosis diagnosis = diagnose(log, reading);
  return fmt::format("{} {} {}", name_of(diagnosis.outcome), diagnosis.fingerprint,
                     diagnosis.causes.empty() ? "" : diagnosis.causes[0].id);
}

std::string pick(const std::vector<std::string>& choices, std::mt19937& random) {
  return choices[random() % choices.size()];
}

std::string training(std::mt19937& random) {
  std::string text;
  for (unsigned step = 0, count = 8 + random() % 300; step < count; ++step)
    text += fmt::format("step {} loss {:.4f}\n", step, 2.0 / (step + 1));
  return text;
}

const std::string earlier_crash =
    "Traceback (most recent call last):\n  File \"old.py\", line 2, in <module>\n    import wombat\n"
    "ModuleNotFoundError: No module named 'wombat'\n";

void check_unchanged(unsigned seed, const std::function<std::string(const std::string&, std::mt19937&)>& change) {
  std::mt19937 random(seed);
  for (const CorpusLog& entry : corpus()) {
    const std::string changed = change(std::string(trim_end(entry.log)) + "\n", random);
    INFO(entry.name << ", as\n"
                    << changed.substr(0, 200) << "\n...\n"
                    << changed.substr(changed.size() - std::min<std::size_t>(changed.size(), 200)));
    CHECK(answer(changed, random() % 2 == 0 ? Reading::triggered : Reading::automatic) == answer(entry.log));
  }
}

TEST_CASE("no epilogue changes a diagnosis", "[corpus]") {
  check_unchanged(31, [](std::string log, std::mt19937& random) {
    for (unsigned lines = 1 + random() % 4; lines > 0; --lines) {
      log += pick({"Job finished at Tue Mar  3 10:12:44 UTC 2026", "All done", "Job 4410 completed", "Done.",
                   "\nreal\t12m3.456s", "wandb: Find logs at: ./wandb/latest-run/logs",
                   "\nCPU Efficiency: 81.2% of 01:00:00"},
                  random) +
             "\n";
    }
    return log;
  });
}

TEST_CASE("nor does an earlier run that crashed", "[corpus]") {
  check_unchanged(32, [](const std::string& log, std::mt19937& random) {
    const std::string start = pick({"$ python train.py --seed 1\n", "+ python train.py\n",
                                    "Loading the configuration\nUsing the first device\nBuilding the network\n"},
                                   random);
    return start + earlier_crash + start + training(random) + log;
  });
}

TEST_CASE("nor does an error that the run survived", "[corpus]") {
  check_unchanged(33, [](const std::string& log, std::mt19937& random) {
    return pick({"ERROR: the cache is stale\n", "step 0 loss nan\nstep 1 loss nan\nstep 2 loss nan\n",
                 "TimeoutError: the mirror is slow\nretrying in 2 s\n",
                 "ERROR:root:bad sample\nTraceback (most recent call last):\n  File \"a.py\", line 9, in "
                 "load\nKeyError: 'x'\n"},
                random) +
           training(random) + log;
  });
}

TEST_CASE("nor does another process's routine output between its lines", "[corpus]") {
  check_unchanged(34, [](const std::string& log, std::mt19937& random) {
    std::string mixed;
    for (const std::string_view line : split(log, '\n')) {
      mixed += fmt::format("trainer-1  | {}\n", line);
      if (random() % 4 == 0) mixed += fmt::format("monitor-1  | step {} loss 0.5\n", random() % 1000);
    }
    return mixed;
  });
}

TEST_CASE("a rerun that works takes a crash back, and another program does not", "[corpus]") {
  std::mt19937 random(35);
  const std::string start = "Loading the configuration\nUsing the first device\nBuilding the network\n";
  const std::string steps = training(random);
  const Diagnosis rerun = diagnose(start + earlier_crash + start + steps + "Training finished\n");
  CHECK(rerun.outcome == Outcome::no_failure);
  CHECK(rerun.ending == Ending::success);
  CHECK(rerun.earlier_failure.value_or(Event()).line == 7);
  CHECK(diagnose(start + earlier_crash + start).ending == Ending::crashed);
  CHECK(diagnose(start + earlier_crash + "Evaluating the checkpoint\n" + steps + "Evaluation finished\n").ending ==
        Ending::crashed);
  CHECK(diagnose("WARNING: 3 empty files\n" + earlier_crash + "step 1 loss 0.9\n").ending == Ending::crashed);
}

TEST_CASE("endings are told apart", "[corpus]") {
  const std::string steps = "step 1 loss 2.0\nstep 2 loss 1.0\n";
  for (const auto& [last, wanted] :
       Values{{"", "no-failure cut-off"},
              {"Job finished", "no-failure success"},
              {"12 passed, 0 failed", "no-failure cut-off"},
              {"Could not open the burrow", "unrecognized crashed"},
              {"Terminated", "diagnosed stopped"},
              {"Terminated\nINFO:     Application shutdown complete.", "no-failure stopped"},
              {"run.sh: строка 3: 12345 Убито                python train.py", "diagnosed crashed"},
              {"run.sh: riga 3: 12345 Errore di segmentazione  (core dump creato) ./a", "diagnosed crashed"},
              {"Der Prozess endete mit -1073741819", "diagnosed crashed"},
              {"step 3 loss inf\nstep 4 loss nan\nstep 5 loss nan\nTraining finished", "diagnosed success"},
              {"step 3 loss nan\nstep 4 loss 0.9", "no-failure cut-off"},
              {"a.py::test SKIPPED (Torch not compiled with CUDA enabled)", "no-failure cut-off"}}) {
    INFO(last);
    const Diagnosis diagnosis = diagnose(steps + last + "\n");
    CHECK(fmt::format("{} {}", name_of(diagnosis.outcome), name_of(diagnosis.ending)) == wanted);
  }
}

TEST_CASE("the origin is what the ending follows from", "[corpus]") {
  CHECK(origin_of("Engine Error: no such dtype\nSegmentation fault (core dumped)\n").line == 1);
  CHECK(origin_of("Engine Error: no such dtype\nKilled\n").line == 2);
  CHECK(origin_of("Terminated\nConnectionResetError: [Errno 104] Connection reset by peer\n").line == 1);

  Findings findings = read_log("could not reach the burrow\nstep 1 loss 2.0\ncleaning up\n");
  add_exit_status(findings, 3, built_in_matcher());
  CHECK(Analysis(built_in_rules(), findings).conclude().origin.value_or(Event()).line == 1);

  Findings folder = collect_texts({{"logs/dashboard.log", "OSError: [Errno 98] Address already in use\n"},
                                   {"logs/worker-1.err", "KeyError: 'label'\n"}},
                                  built_in_matcher());
  CHECK(Analysis(built_in_rules(), folder).conclude().origin.value_or(Event()).file == "logs/worker-1.err");
}

TEST_CASE("a plain log's text is not repaired, and a template's is not read", "[corpus]") {
  for (const std::string message : {"OSError: no '/data/**/train/**/*.jpg'", "TimeoutError: after [30ms] and [1m30s]",
                                    "RuntimeError: it said:\n503: busy"})
    CHECK(origin_of("Starting\n" + message + "\nwandb: Waiting for the upload\n").message == message);
  CHECK(origin_of("Starting\n1: KeyError: 3\nsrun: error: node4: task 1: Exited with exit code 1\n").rank == 1);
  const Diagnosis form =
      diagnose("GPU: <!-- e.g. NVIDIA GeForce RTX 3090 -->\n<!--\nKeyError: 3\n-->\n- [x] Not CUDA out of memory\n");
  CHECK(form.outcome == Outcome::no_failure);
  CHECK_FALSE(form.facts.contains("gpu"));
  CHECK(diagnose("Traceback (most recent call last):\n  File \"/home/ann/vllm/a.py\", line 1, in f\nKeyError: 3\n")
            .framework.empty());
  CHECK_HAS(join(diagnose("\xb2\xbb\xca\xc7\xc4\xda\xb2\xbf\xbb\xf2\n").notes, " "), "not UTF-8");
}

TEST_CASE("stacks survive among thousands of interleaved ranks", "[corpus]") {
  std::string log;
  for (const std::string_view line : split(trim_end(earlier_crash), '\n')) {
    for (int rank = 0; rank < 2048; ++rank) log += fmt::format("[rank{}]: {}\n", rank, line);
  }
  const Event origin = origin_of(log);
  CHECK(origin.ranks.size() == 2048);
  CHECK(origin.frames.size() == 1);
}

}  // namespace
}  // namespace checkfail::test
