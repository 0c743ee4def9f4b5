#include "catch.h"
#include "search/pattern.h"
#include "support/analysis.h"
#include "support/sandbox.h"
#include "text/strings.h"

namespace checkfail::test {
namespace {

const std::string crash =
    "F0102 03:04:05.678901 42 ClassRegistrar.h:65] Check failed: ok Unknown class type: cudnn_conv\n";

TEST_CASE("the exit status tells whether the analysis ran", "[cli]") {
  const Sandbox box;
  box.write("crash.log", crash);
  CHECK(box.run("checkfail --no-probe crash.log").status == 0);
  CHECK(box.run("checkfail --no-probe --exit-code - <crash.log").status == 1);
  CHECK(box.run("echo fine | checkfail --exit-code").status == 0);
  CHECK(box.run("checkfail --no-probe crash.log >/dev/full").status == 2);
  CHECK_HAS(box.run("echo fine | checkfail --no-probe --status 137").out, "exit status 137 (SIGKILL)");
  CHECK_HAS(box.run("echo fine | checkfail --no-probe --status 3 --format json").out, R"("exit_code": 3)");
  CHECK_HAS(box.run("checkfail").out, "no failure found in this text\n\nnote:  the input was empty");
  for (const std::string format : {"text", "markdown", "json"})
    CHECK_HAS(box.run("checkfail --no-probe crash.log --format " + format).out, "build.cpu-only");
}

TEST_CASE("bad input gets one line that names the cause", "[cli]") {
  const Sandbox box;
  box.write("broken/r.toml", "format = 1\n[[signature]]\nid = 'x'\nmessage = 'a (b'\ncauses = 'numeric.nan'\n");
  const Values cases{
      {"absent.log", "absent.log: cannot open it"},
      {"--formt json", "did you mean '--format'?"},
      {"--format yaml", "specify text, markdown, json or github"},
      {"--status x", "specify an integer"},
      {"--probe --no-probe", "contradict"},
      {"--python /no/python", "--python /no/python"},
      {"--rules broken", "broken/r.toml:4:11: bad pattern"},
      {"--rules absent", "absent: cannot read this rule directory"},
      {"--probes broken/r.toml", "is not a probe report"},
      {"explain build.cpu-onyl", "did you mean 'build.cpu-only'?"},
      {"probe cudnn.lod", "did you mean 'cudnn.load'?"},
      {"rules", "rules list"},
      {"help", "did you mean `checkfail --help`?"},
      {"help run", "did you mean `checkfail run --help`?"},
      {"traige logs", "did you mean 'triage'?"},
      {"run --format json python3 train.py --lr 3", "checkfail run --format json -- python3 train.py --lr 3"},
      {"run python3 train.py -h", "checkfail run -- python3 train.py -h"},
  };
  for (const auto& [arguments, message] : cases) {
    INFO(arguments);
    const Ran ran = box.run("checkfail " + arguments);
    CHECK(ran.status == 2);
    CHECK(ran.out.empty());
    CHECK(split(ran.err, '\n').size() == 2);
    CHECK_HAS(ran.err, message);
  }
  CHECK_HAS(box.run("checkfail rules check broken").err, "  message = 'a (b'\n            ^\n");
}

TEST_CASE("each subcommand has its own help", "[cli]") {
  const Sandbox box;
  const std::string triage = box.run("checkfail triage --help").out;
  CHECK_HAS(triage, "--no-redact");
  CHECK_LACKS(triage, "--probe");
  CHECK_HAS(box.run("checkfail run -h").out, "Exit status: that of the command");
}

TEST_CASE("explain and rules list honour --format json", "[cli]") {
  const Sandbox box;
  const auto field = [&](const std::string& arguments, const std::string& filter) {
    return box.run("checkfail " + arguments + " --format json | jq -j '" + filter + "'").out;
  };
  CHECK(field("explain build.cpu-only", ".kind, .probes[0]") == "causeframework.build");
  CHECK(field("explain paddle.unknown-cudnn-layer", ".kind, .causes[0]") == "signaturebuild.cpu-only");
  CHECK(field("explain cudnn.load", R"(.observes | has("cudnn.state"))") == "true");
  CHECK(field("rules list", R"(.causes[] | select(.id == "build.cpu-only") | .owner)") == "environment");
}

TEST_CASE("a live job's report points into no file", "[cli]") {
  const Ran ran = Sandbox().run("checkfail run -- python3 -c '{}[3]'");
  CHECK_HAS(ran.err, "| KeyError: 3");
  CHECK_LACKS(ran.err, "<output>");
  CHECK_LACKS(ran.err, "OOM");
}

TEST_CASE("the README's sample is its command's own output", "[cli]") {
  const std::string readme = read_file(SOURCE_DIR "/README.md");
  const Pattern block(R"((?s)```console\n\$ ([^\n]*)\n(.*?)```)");
  const Match sample = block.find(readme);
  REQUIRE(static_cast<bool>(sample));
  const Sandbox box;
  CHECK(box.run("ln -s " + shell_quote(SOURCE_DIR "/corpus") + " .; " + std::string(sample[1])).out == sample[2]);
}

TEST_CASE("the subcommands show the rules", "[cli]") {
  const Sandbox box;
  CHECK_HAS(box.run("checkfail --help").out, "checkfail explain ID");
  CHECK(Pattern(R"(^checkfail \d+\.\d+\.\d+\n$)").matches(box.run("checkfail --version").out));
  CHECK_HAS(box.run("checkfail rules list").out, "paddle.unknown-cudnn-layer");
  CHECK_HAS(box.run("checkfail explain build.cpu-only").out, "framework.build");
  CHECK_HAS(box.run("checkfail explain paddle.unknown-cudnn-layer").out, "Unknown class type");
  CHECK_HAS(box.run("checkfail explain cudnn.load").out, "cudnn.state");
}

TEST_CASE("the manual's example of a project's rule works as printed", "[cli]") {
  const Sandbox box;
  const std::string manual = read_file(SOURCE_DIR "/docs/rules.md");
  const std::size_t begin = manual.find("```toml") + 7;
  box.write(".checkfail/shards.toml", manual.substr(begin, manual.find("```", begin) - begin));
  const Ran ran = box.run(
      "mkdir .git sub && cd sub && checkfail rules check && echo 'RuntimeError: shard 7 of corpus-v2 has no index' | "
      "checkfail");
  CHECK_HAS(ran.out, "python tools/index.py corpus-v2 --shard 7");
}

TEST_CASE("colour is for terminals that want it", "[cli]") {
  const Sandbox box;
  box.write("crash.log", crash);
  CHECK_LACKS(box.run("checkfail --no-probe crash.log").out, "\x1b");
  CHECK_HAS(box.run("script -qec 'checkfail --no-probe crash.log' /dev/null").out, "\x1b[1");
  CHECK_LACKS(box.run("NO_COLOR=1 script -qec 'checkfail --no-probe crash.log' /dev/null").out, "\x1b");
  CHECK_HAS(box.run("script -qec checkfail /dev/null").out, "waiting for a log");
}

TEST_CASE("--tee passes bytes on unchanged, whatever becomes of the analysis", "[cli]") {
  const Sandbox box;
  const std::string log = routine_output(3000000, 30) + "\xff" + '\0' + "\r\n" + crash + "no newline";
  box.write("job.log", log);
  const Ran ran = box.run("cat job.log | checkfail --tee --no-probe --exit-code");
  CHECK((ran.out == log));
  CHECK_HAS(ran.err, "build.cpu-only");
  CHECK(ran.status == 1);

  const Ran mistyped = box.run("cat job.log | checkfail --tee --nonsense");
  CHECK((mistyped.out == log));
  CHECK(mistyped.status == 2);
  CHECK(box.run("cat /bin/bash | checkfail --tee | cmp - /bin/bash").status == 0);
  CHECK(box.run("cat job.log | checkfail --tee --no-probe | head -1 >/dev/null; echo ${PIPESTATUS[*]}").out ==
        "0 0 0\n");
}

// The job goes on only when the test has seen its earlier output come through.
const std::string live_job = R"sh(
mkfifo job; checkfail --tee --no-probe <job >out 2>report & tee=$!
exec 4>job
await() { until grep -q "$1" out; do sleep 0.02; done; }
printf 'no newline yet' >&4; await yet
read -r analysis </proc/$tee/task/$tee/children
)sh";

TEST_CASE("--tee forwards at once, and outlives a first Ctrl-C", "[cli]") {
  const Ran ran = Sandbox().run(
      live_job +
      "kill -INT $tee $analysis; echo ' KeyError: 3' >&4; await KeyError; exec 4>&-; wait $tee && cat report");
  CHECK_HAS(ran.out, "| KeyError: 3");
}

TEST_CASE("--tee neither waits for a stalled analysis nor dies with it", "[cli]") {
  const Sandbox box;
  box.write("job.log", routine_output(12000000, 31) + crash);
  CHECK_HAS(box.run(live_job + "kill -STOP $analysis; cat job.log >&4; await cudnn_conv; kill -CONT $analysis; exec "
                               "4>&-; wait $tee && cat report")
                .out,
            "build.cpu-only");
  CHECK_HAS(
      box.run("rm job out;" + live_job +
              "kill -KILL $analysis; cat job.log >&4; await cudnn_conv; exec 4>&-; wait $tee; echo $?; cat report")
          .out,
      "2\ncheckfail: the analysis did not finish");
}

}  // namespace
}  // namespace checkfail::test
