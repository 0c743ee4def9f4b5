#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "catch.h"
#include "report/redaction.h"
#include "support/sandbox.h"
#include "text/strings.h"

namespace checkfail::test {
namespace {

using Json = nlohmann::json;

// "ID CONFIDENCE" of the first cause, in the last report of this output.
std::string verdict(const std::string& output) {
  Json report;
  std::istringstream(output.substr(output.rfind("{\n  \"schema\""))) >> report;
  const Json cause = report.at("causes").at(0);
  return cause.at("id").get<std::string>() + " " + cause.at("confidence").get<std::string>();
}

TEST_CASE("run passes input, output and the status through, and is silent on success", "[run]") {
  const Sandbox box;
  const Ran ran = box.run("echo in | checkfail run -- sh -c 'cat; echo KeyError: 3 >&2; printf end'");
  CHECK(ran.status == 0);
  CHECK(ran.out == "in\nend");
  CHECK(ran.err == "KeyError: 3\n");

  const Ran failed = box.run("checkfail run --no-probe -- sh -c 'echo out; echo KeyError: 3 >&2; exit 7'");
  CHECK(failed.status == 7);
  CHECK(failed.out == "out\n");
  CHECK_HAS(failed.err, "| KeyError: 3");
  CHECK(box.run("checkfail run -- no-such-program").status == 127);
  CHECK(box.run("checkfail run -- yes | head -1; echo ${PIPESTATUS[0]}").out == "y\n141\n");
}

TEST_CASE("a job that exits with 0 but was of no use gets one line", "[run]") {
  const Sandbox box;
  box.write("nan.sh", "echo step 1 loss 2.0; for i in 2 3 4 5; do echo step $i loss nan; done");
  box.write("cpu.sh", "echo 'No GPU/TPU found, falling back to CPU.'; echo step 1 loss 2.0; echo step 2 loss 1.0");
  const Ran lost = box.run("checkfail run -- sh nan.sh");
  CHECK(lost.status == 0);
  CHECK(split(lost.err, '\n').size() == 2);
  CHECK_HAS(lost.err, "step 2 loss nan");
  CHECK_HAS(box.run("CUDA_VISIBLE_DEVICES=0 checkfail run -- sh cpu.sh").err, "fell back to the CPU");
  CHECK(box.run("CUDA_VISIBLE_DEVICES= checkfail run -- sh cpu.sh").err.empty());
}

TEST_CASE("run dies of its command's signal, and names it", "[run]") {
  const Ran ran = Sandbox().run(
      R"sh(python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' checkfail run --format json -- sh -c 'kill -SEGV $$')sh");
  CHECK(ran.out == "-11\n");
  CHECK_HAS(verdict(ran.err), "native.memory-error");
}

TEST_CASE("under run, a terminal stays a terminal", "[run]") {
  const Sandbox box;
  box.write("ask.sh", "[ -t 0 ] && [ -t 1 ] && [ -t 2 ] && stty size <&1\n");
  CHECK(box.run("script -qec 'stty rows 31 cols 77; checkfail run -- sh ask.sh' /dev/null").out == "31 77\r\n");
}

TEST_CASE("each signal reaches the command once, whether sent to checkfail or to its group", "[run]") {
  const Sandbox box;
  // SIGUSR2 goes through checkfail after SIGUSR1, so by then a second SIGUSR1 would have come.
  box.write("job.py", R"(import signal
wanted = {signal.SIGUSR1, signal.SIGUSR2}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("ready", flush=True)
while signal.sigwait(wanted) == signal.SIGUSR1:
    print("got", flush=True)
)");
  for (const std::string target : {"$pid", "-$pid"}) {
    const Ran ran = box.run(
        "rm -f out; set -m; checkfail run -- python3 job.py >out & pid=$!\n"
        "await() { until grep -qs $1 out; do sleep 0.02; done; }\n"
        "await ready; kill -USR1 -- " +
        target + "; await got; kill -USR2 $pid; wait $pid; cat out");
    CHECK(ran.out == "ready\ngot\n");
  }
}

TEST_CASE("neither a worker that outlives the command nor a broken analysis holds run up", "[run]") {
  const Sandbox box;
  const Ran ran = box.run(
      "mkfifo gate; checkfail run --no-probe -- sh -c '(cat gate; echo late) & exit 3' >out; echo $?; echo >gate; "
      "until grep -q late out; do sleep 0.02; done");
  CHECK(ran.out == "3\n");
  CHECK(ran.status == 0);
  const Ran broken = box.run("checkfail run --rules absent -- sh -c 'seq 200000; exit 5'");
  CHECK(broken.status == 5);
  CHECK(broken.out.ends_with("\n200000\n"));
}

// A virtual environment that is not the active one, whose "PyTorch" maps a library and says that it is a CPU build.
void install_job(const Sandbox& box) {
  box.write("job.py",
            "import ctypes, glob, time\nctypes.CDLL(glob.glob('env/lib/*/site-packages/torch/lib/*.so')[0])\n"
            "time.sleep(3)\nraise AssertionError('Torch not compiled with CUDA enabled')\n");
  REQUIRE(box.run("python3 -m venv --without-pip env && cd env/lib/python3*/site-packages && mkdir -p torch/lib && "
                  "echo 'cuda = None' >torch/version.py &&"
                  "echo 'int f() { return 0; }' | g++ -x c++ -shared -fPIC -o torch/lib/libc10.so -")
              .status == 0);
}

TEST_CASE("the environment is taken from the live process that has the framework loaded", "[run]") {
  const Sandbox box;
  install_job(box);
  CHECK(verdict(box.run("checkfail run --format json -- sh -c 'env/bin/python job.py; exit $?'").err) ==
        "build.cpu-only confirmed");
  CHECK(verdict(box.run("env/bin/python job.py 2>&1 | tee job.log >/dev/null; env/bin/python job.py 2>&1 | checkfail "
                        "--format json")
                    .out) == "build.cpu-only confirmed");
  // The right interpreter that only prints the log is not the process that crashed.
  CHECK(
      verdict(
          box.run(
                 R"(env/bin/python -c 'import time; time.sleep(1); print(open("job.log").read())' | checkfail --format json)")
              .out) == "build.cpu-only likely");
}

// CI must not pass by skipping.
bool can_contain(const Sandbox& box) {
  if (box.run("bwrap --dev-bind / / true").status == 0) return true;
  WARN("skipped: bubblewrap cannot make a container here");
  CHECK(std::getenv("CI") == nullptr);
  return false;
}

TEST_CASE("a fault inside a container is confirmed through --via, and never ruled out by the host", "[run]") {
  const Sandbox box;
  const std::string container = "bwrap --dev-bind / / --size 1048576 --tmpfs /dev/shm";
  if (!can_contain(box)) return;
  box.write("job.py",
            "open('/dev/shm/batch', 'wb', buffering=0).write(bytes(1 << 21))\nimport pathlib\n"
            "try:\n    pathlib.Path('/dev/shm/more').write_bytes(bytes(1 << 21))\nexcept OSError as error:\n    raise "
            "OSError(error.errno, error.strerror, '/dev/shm/more') from None\n");
  REQUIRE(box.run(container + " python3 job.py 2>job.log").status == 1);
  CHECK(verdict(box.run("checkfail --format json job.log --via '" + container + "'").out) == "memory.shm confirmed");
  const std::string roomy = "bwrap --dev-bind / / --size 8589934592 --tmpfs /dev/shm ";
  CHECK(verdict(box.run(roomy + "checkfail --format json --probe job.log").out) == "memory.shm likely");
  CHECK(verdict(box.run("checkfail run --format json -- " + container + " python3 job.py").err) == "memory.shm likely");
  CHECK_HAS(box.run("checkfail job.log --via false").err, "--via 'false': no shell answered");
}

TEST_CASE("a bare kill is confirmed only if the cgroup's OOM counter rose with it", "[run]") {
  const Sandbox box;
  // Plain files stand in for the kernel's counters, in a mount namespace of the test's own.
  const std::string command =
      "bwrap --dev-bind / / --tmpfs /sys/fs/cgroup --dir /sys/fs/cgroup/memory sh -c "
      "'sh count.sh 4; checkfail run --format json -- python3 job.py $0' ";
  box.write("count.sh",
            "echo oom_kill $1 | tee /sys/fs/cgroup/memory.events >/sys/fs/cgroup/memory/memory.oom_control\n");
  box.write("job.py",
            "import os, sys, time\ntime.sleep(2)\nos.system('sh count.sh ' + sys.argv[1])\nos.kill(os.getpid(), 9)\n");
  if (!can_contain(box)) return;
  CHECK(verdict(box.run(command + "5").err) == "memory.host-exhausted confirmed");
  CHECK(verdict(box.run(command + "4").err) == "job.signalled possible");
}

TEST_CASE("a probe report pasted into the text counts, and is not read as a log", "[run]") {
  const Sandbox box;
  install_job(box);
  REQUIRE(box.run("checkfail probe --python env/bin/python --format json >probes.json").status == 0);
  CHECK_HAS(box.run("checkfail --no-probe probes.json").out, "no failure found");
  const std::string thread = "{ echo 'AssertionError: Torch not compiled with CUDA enabled'; echo '```json'; ";
  CHECK(verdict(box.run(thread + "cat probes.json; echo '```'; } | checkfail --no-probe --format json").out) ==
        "build.cpu-only confirmed");
  CHECK(verdict(box.run(thread + "head -2 probes.json; echo '```'; } | checkfail --no-probe --format json").out) ==
        "build.cpu-only likely");
  CHECK_HAS(box.run("checkfail probe framework.build --python env/bin/python").out,
            "cause (confirmed): The installed build of PyTorch has no GPU support");
}

TEST_CASE("what is passed around is redacted, and its fixes can still be pasted", "[run]") {
  CHECK(redact("/home/ann/a:/home/ann:/opt/homework/x https://u:pw@example.org hf_abcdefghijklmnopqrstuvwxyz "
               "ann@example.org") == "~/a:~:/opt/homework/x https://example.org [token] [address]");
  CHECK(Sandbox().run("HOME=/h; echo " + shell_path("~/a b:/c;d:~/e")).out == "/h/a b:/c;d:/h/e\n");
}

}  // namespace
}  // namespace checkfail::test
