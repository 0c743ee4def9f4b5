#include "stacks/stall.h"

#include "catch.h"
#include "stacks/line_table.h"
#include "stacks/python_reader.h"
#include "stacks/sample_json.h"
#include "support/analysis.h"

namespace checkfail {
namespace {

Frame at(const std::string& function, const std::string& file = "/job/train.py") {
  return {.function = function, .file = file, .line = 7, .python = true};
}

ThreadSample in_collective(const std::string& name) {
  return {.state = 'S',
          .call = "futex",
          .frames = {at(name, "/site-packages/torch/distributed/distributed_c10d.py"), at("step")}};
}

// Each rank's `waits` is how often it wakes between two samples.
JobState state_of_ranks(const std::vector<ThreadSample>& ranks) {
  std::vector<ProcessSample> samples;
  for (int round = 1; round <= 6; ++round) {
    for (int rank = 0; rank < static_cast<int>(ranks.size()); ++rank) {
      samples.push_back({.pid = 100 + rank, .rank = rank, .time = 700L * round, .threads = {ranks[rank]}});
      samples.back().threads[0].waits *= round;
    }
  }
  int damaged = 0;
  return state_of(read_samples(to_json_lines(samples), damaged), Context(test::built_in_rules()));
}

std::string summary_of(const std::vector<ThreadSample>& ranks) {
  const JobState state = state_of_ranks(ranks);
  return state.stall ? state.stall->summary : state.activity;
}

TEST_CASE("the rank that is in no collective is at fault, unless it works", "[stacks]") {
  std::vector<ThreadSample> ranks(64, in_collective("all_reduce"));
  ranks[1] = {.state = 'S', .call = "sleep", .frames = {at("load")}};
  CHECK(summary_of(ranks) == "rank 1 is in `load` (train.py:7), sleeping; ranks 0, 2-63 wait in all_reduce");
  ranks[1].waits = 1;
  CHECK(summary_of(ranks) == "the job is working");
  ranks[1] = {.state = 'D', .call = "sync", .frames = {at("write_state")}};
  CHECK(summary_of(ranks) == "the job is working");
  ranks[1] = {
      .call = "sleep", .waits = 20, .frames = {at("wait", "/site-packages/torch/utils/file_baton.py"), at("build")}};
  CHECK_THAT(summary_of(ranks), Catch::StartsWith("rank 1 is in `build` (train.py:7), waiting for a lock file"));
  ranks[1] = {.state = 'R', .frames = {at("evaluate")}};
  CHECK(summary_of(ranks) == "the job is working");
}

TEST_CASE("the ranks that mp.spawn starts do not have the rank of their Slurm task", "[stacks]") {
  const std::vector<ThreadSample> threads{
      {.state = 'S',
       .call = "poll",
       .frames = {at("join", "/site-packages/torch/multiprocessing/spawn.py"), at("main")}},
      in_collective("all_reduce"),
      {.state = 'S', .call = "sleep", .frames = {at("load")}}};
  std::vector<ProcessSample> samples;
  samples.reserve(18);
  for (int n = 0; n < 18; ++n) {
    samples.push_back({.pid = 100 + n % 3,
                       .parent = n % 3 > 0 ? 100 : 1,
                       .rank = 0,
                       .time = 700L * (n / 3 + 1),
                       .threads = {threads[n % 3]}});
  }
  CHECK(state_of(samples, Context(test::built_in_rules())).stall.value_or(Stall()).summary ==
        "process 102 is in `load` (train.py:7), sleeping; process 101 waits in all_reduce");
}

TEST_CASE("where rank 0 starts the others, either side can be the missing one", "[stacks]") {
  const ThreadSample waiting{
      .state = 'S',
      .call = "futex",
      .frames = {at("_engine_run_backward", "/site-packages/torch/autograd/graph.py"), at("fit")}};
  const ThreadSample reading{.state = 'S', .call = "read", .frames = {at("load")}};
  for (const int missing : {100, 101}) {
    std::vector<ProcessSample> samples;
    for (int n = 0; n < 12; ++n) {
      const int pid = 100 + n % 2;
      samples.push_back(
          {.pid = pid, .parent = pid - 1, .time = 700L * (n / 2 + 1), .threads = {pid == missing ? reading : waiting}});
    }
    const Stall stall = state_of(samples, Context(test::built_in_rules())).stall.value_or(Stall());
    CHECK(stall.pid == missing);
    CHECK(stall.ranks_waiting == 1);
  }
}

TEST_CASE("a launcher that is slow to start its ranks is not stuck", "[stacks]") {
  const std::vector<Frame> frames{at("getmodule", "/usr/lib/python3.12/inspect.py"),
                                  at("_invoke_run", "/site-packages/torch/distributed/elastic/agent/server/api.py")};
  CHECK(summary_of({{.state = 'R', .frames = frames}}) == "the job is working");
  CHECK_FALSE(state_of_ranks({{.state = 'S', .call = "sleep", .waits = 5, .frames = frames}}).stall);
}

TEST_CASE("ranks that spin in a collective are stuck, and those that pass through them are not", "[stacks]") {
  std::vector<ThreadSample> ranks{in_collective("all_reduce"), in_collective("barrier")};
  for (ThreadSample& rank : ranks) rank.state = 'R';
  CHECK(summary_of(ranks) == "rank 1 waits in barrier (train.py:7); rank 0 waits in all_reduce (train.py:7)");
  ranks.assign(2, in_collective("all_reduce"));
  for (ThreadSample& rank : ranks) rank.waits = 50;
  CHECK(summary_of(ranks) == "the job is working");
}

TEST_CASE("a pool's idle worker is not named before one that is blocked in a task", "[stacks]") {
  const ThreadSample idle{.call = "poll", .frames = {at("get", "/lib/python3.12/multiprocessing/queues.py")}};
  const ThreadSample blocked{.call = "read", .frames = {at("readinto", "/lib/python3.12/socket.py")}};
  const ThreadSample tracker{.call = "read",
                             .frames = {at("main", "/lib/python3.12/multiprocessing/resource_tracker.py")}};
  CHECK_THAT(summary_of({idle, tracker, blocked}), Catch::StartsWith("rank 2 is in `readinto`"));
}

TEST_CASE("a process that may not be read is reported by its state", "[stacks]") {
  std::vector<ProcessSample> samples;
  for (int round = 1; round <= 3; ++round)
    samples.push_back(
        {.pid = 9, .time = 700L * round, .unread = "refused", .threads = {{.state = 'S', .channel = "pipe_read"}}});
  const JobState state = state_of(samples, Context(test::built_in_rules()));
  CHECK(state.stall.value_or(Stall()).wait == "io");
  CHECK(state.notes ==
        std::vector<std::string>{"could not read the stacks of process 9 (state S, in pipe_read): refused"});
}

TEST_CASE("an unknown release, or memory that loops, gives no frames", "[stacks]") {
  const Memory loops = [](std::uint64_t, char* buffer, std::size_t size) {
    std::fill_n(buffer, size, '\x08');
    return true;
  };
  for (int minor = 8; minor <= 16; ++minor) CHECK_FALSE(read_python_threads(loops, 4096, minor));
  CHECK(line_at(11, "\xd8\x01\x02\xe0\x01\x02", 10, 2) == 13);
  CHECK_FALSE(line_at(11, "\xd8\x01\x02\xe0\x01\x02", 10, 4));
}

TEST_CASE("a timeout is a likely desync only if the ranks' tracebacks name different collectives", "[stacks]") {
  const auto traceback = [](const std::string& rank, const std::string& collective) {
    const std::string prefix = "[rank" + rank + "]: ";
    return prefix + "Traceback (most recent call last):\n" + prefix +
           "  File \"/site-packages/torch/distributed/distributed_c10d.py\", line 9, in " + collective + "\n" + prefix +
           "RuntimeError: [gloo/transport/tcp/unbound_buffer.cc:81] Timed out waiting 9000ms for recv operation to "
           "complete\n";
  };
  const Diagnosis differing = test::diagnose(traceback("0", "barrier") + traceback("1", "all_reduce"));
  CHECK(differing.causes.at(0).confidence == Confidence::likely);
  CHECK(differing.ranks.value_or(RankTable()).rows.at(0).operation == "barrier");
  CHECK(test::diagnose(traceback("0", "barrier") + traceback("1", "barrier")).causes.at(0).confidence ==
        Confidence::possible);
}

TEST_CASE("faulthandler's dump is a stall unless the job crashed or went on", "[stacks]") {
  const std::string dump = "Thread 0x00007f01 (most recent call first):\n  File \"/job/train.py\", line 7 in load\n";
  CHECK(test::origin_of("step 1 loss 2.0\nTimeout (0:05:00)!\n" + dump).kind == EventKind::stall);
  CHECK(test::origin_of("Fatal Python error: Segmentation fault\n\n" + dump).signal == "SIGSEGV");
  const Diagnosis went_on =
      test::diagnose("Timeout (0:05:00)!\n" + dump + "step 1 loss 2.0\nstep 2 loss 1.9\nTraining finished\n");
  CHECK(went_on.outcome == Outcome::no_failure);
}

}  // namespace
}  // namespace checkfail
