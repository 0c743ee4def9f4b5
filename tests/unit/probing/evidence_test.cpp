#include "probing/evidence.h"

#include "catch.h"
#include "support/analysis.h"

namespace checkfail::test {
namespace {

std::string traceback_in(const std::string& folder) {
  return "Traceback (most recent call last):\n  File \"" + folder +
         "/torch/cuda/__init__.py\", line 3, in f\nAssertionError: Torch not compiled with CUDA enabled\n";
}

const std::string packages = "/opt/a/lib/python3.11/site-packages";

ProbeReport saved_report() {
  return {.environment = {.python = "/opt/a/bin/python", .host = "node1", .os = "debian 12", .import_path = {packages}},
          .results = {
              {"framework.build", ProbeStatus::passed, {{"build.framework", "pytorch"}, {"build.version", "2.5.1"}}}}};
}

// Why the report is no evidence about this log; empty if it is.
std::string objection(const std::string& log, const ProbeReport& saved = saved_report(), bool pasted = false) {
  const Findings findings = read_log(log);
  const ProbeReport judged = judge_saved(saved, Analysis(built_in_rules(), findings), pasted);
  CHECK((judged.match == EnvironmentMatch::same) == judged.reason.empty());
  return judged.reason;
}

TEST_CASE("a saved report counts only for its own system, host and framework version", "[probing]") {
  const std::string nccl =
      ":70:90 [0] misc/shmutils.cc:72 NCCL WARN Error: failed to extend /dev/shm/nccl-a to 96 bytes\n";
  CHECK(objection(traceback_in(packages)).empty());
  CHECK(objection("NODE1.example.org" + nccl).empty());
  CHECK_HAS(objection("node2" + nccl), "the host node2");
  CHECK_HAS(objection("OS: Ubuntu 16.04\n" + traceback_in(packages)), "16.04");
  CHECK_HAS(objection(traceback_in(R"(C:\env\Lib\site-packages)")), "windows");
  CHECK_HAS(objection("PyTorch version: 2.1.0\n" + traceback_in(packages)), "contradicts");
}

TEST_CASE("the traceback's files must be the probed interpreter's", "[probing]") {
  CHECK_HAS(objection(traceback_in("/opt/b/lib/python3.11/site-packages")), "/opt/b/lib");
  CHECK(objection(traceback_in(".../python3.11/site-packages")).empty());

  ProbeReport saved = saved_report();
  saved.environment.import_path.clear();
  CHECK(objection(traceback_in(packages), saved).empty());
  CHECK_HAS(objection(traceback_in("/opt/b/lib/python3.11/site-packages"), saved), "/opt/b/lib");

  saved.environment.import_path = {"~/env/lib/python3.11/site-packages"};
  CHECK(objection(traceback_in("/home/ann/env/lib/python3.11/site-packages"), saved).empty());
  CHECK_HAS(objection(traceback_in("/home/ann/old/env/lib/python3.11/site-packages"), saved), "old/env");
}

TEST_CASE("a pasted report must have found the framework", "[probing]") {
  ProbeReport saved = saved_report();
  saved.results.clear();
  CHECK(objection(traceback_in(packages), saved).empty());
  CHECK_HAS(objection(traceback_in(packages), saved, true), "PyTorch was not found");
}

TEST_CASE("a live environment counts on the user's word, or if its process had the framework loaded", "[probing]") {
  const Findings findings = read_log("AssertionError: Torch not compiled with CUDA enabled\n");
  const Analysis analysis(built_in_rules(), findings);
  const auto judged = [&](bool user_says_here, const std::optional<Process>& process) {
    ProbeReport report;
    judge_live(report, analysis, user_says_here, process, [](const ProbeRequest&) { return ProbeResult(); });
    return report.match;
  };
  Process process{.interpreter = "/opt/a/bin/python", .shares_files = true};
  CHECK(judged(true, std::nullopt) == EnvironmentMatch::same);
  CHECK(judged(false, std::nullopt) == EnvironmentMatch::unknown);
  CHECK(judged(false, process) == EnvironmentMatch::unknown);
  process.libraries = {packages + "/torch/lib/libc10.so"};
  CHECK(judged(false, process) == EnvironmentMatch::same);
  process.shares_files = false;
  CHECK(judged(false, process) == EnvironmentMatch::elsewhere);
}

TEST_CASE("of the GPUs that a job may have used, the least held one is taken", "[probing]") {
  const Findings findings = read_log("RuntimeError: CUDA error: out of memory\n");
  const Analysis analysis(built_in_rules(), findings);
  JobObservations seen{.gpus = {{0, {.others = 1}}, {1, {.others = 900}}}};
  CHECK(gpu_of_job(analysis, seen, {0, 1}) == &seen.gpus[0]);
  CHECK(gpu_of_job(analysis, seen, {1}) == &seen.gpus[1]);
  CHECK(gpu_of_job(analysis, seen, {1, 2}) == nullptr);
  seen.gpus[1].by_job = true;
  CHECK(gpu_of_job(analysis, seen, {0, 1}) == &seen.gpus[1]);
}

}  // namespace
}  // namespace checkfail::test
