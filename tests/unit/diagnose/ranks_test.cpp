#include "catch.h"
#include "report/markdown_report.h"
#include "report/wording.h"
#include "support/analysis.h"
#include "text/strings.h"

using namespace checkfail;
using Ranks = std::vector<int>;

namespace {

const char* const world = "PG ID 0 PG GUID 0(default_pg)";

std::string line(int rank, int source_line, const std::string& text) {
  return "[rank" + std::to_string(rank) + "]:[E304 09:12:31.100 ProcessGroupNCCL.cpp:" + std::to_string(source_line) +
         "] " + text + "\n";
}

std::string waits(int rank, int work, const std::string& group = world, const std::string& operation = "ALLREDUCE") {
  const std::string number = std::to_string(work);
  return line(rank, 616,
              "[Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=" + number +
                  ", OpType=" + operation + ", Timeout(ms)=600000) ran for 600044 milliseconds before timing out.") +
         line(rank, 2168,
              "[" + group + " Rank 0]  failure detected by watchdog at work sequence id: " + number +
                  " PG status: last enqueued work: " + number + ", last completed work: " + std::to_string(work - 1));
}

std::string hears(int rank, int work) {
  return line(rank, 1484,
              std::string("[") + world +
                  " Rank 0] Received a dump signal due to a collective timeout from  rank 0 and we will try our best "
                  "to dump the debug info. Last enqueued NCCL work: " +
                  std::to_string(work) + ", last completed NCCL work: " + std::to_string(work) + ".This is most");
}

std::string joins(int rank, int ranks, const std::string& host) {
  return host + ":7:9 [1] NCCL INFO comm 0x7f rank " + std::to_string(rank) + " nranks " + std::to_string(ranks) +
         " cudaDev 1 busId 2b000 - Init COMPLETE\n";
}

RankTable table_of(const std::string& log) {
  return test::diagnose(log).ranks.value_or(RankTable());
}

Ranks lagging(const RankTable& table) {
  Ranks ranks;
  for (const RankWork& row : table.rows) {
    if (row.lagging) ranks.push_back(row.rank);
  }
  return ranks;
}

}  // namespace

TEST_CASE("the rank that never enqueued the work is named, though its lines merge with the others'", "[diagnose]") {
  std::string log;
  for (int rank = 0; rank < 1024; ++rank) log += joins(rank, 1024, "gpu" + std::to_string(rank / 8));
  for (int rank = 0; rank < 1023; ++rank)
    log += rank == 700 ? hears(rank, 7212) : waits(rank, 7213) + hears(rank, 7213);
  const RankTable table = table_of(log);
  CHECK(lagging(table) == Ranks{700});
  CHECK((table.silent == Ranks{1023} && table.absent.empty() && table.world_size == 1024 && !table.clipped));
  CHECK(table.suspect_hosts == std::vector<std::string>{"gpu87"});
  const auto rows = rank_rows(table);
  REQUIRE(rows.size() == 4);
  CHECK(join(rows[1], "|") == "700|lagging||7212|7212");
  CHECK(join(rows[2], "|") == "0-699, 701-1022|timed out|7213 ALLREDUCE|7213|7212");
}

TEST_CASE("the Markdown report has the table too", "[diagnose]") {
  const std::string report = markdown_report(test::diagnose(waits(0, 50) + hears(1, 49) + waits(2, 50)));
  CHECK_HAS(report, "|\n| --- | --- | --- | --- | --- |\n| 1 | lagging |");
  CHECK_HAS(report, "| 0, 2 | timed out | 50 ALLREDUCE | 50 | 49 |\n");
}

TEST_CASE("a rank whose log may be missing is not called silent", "[diagnose]") {
  const RankTable part = table_of("world_size=4\n" + waits(0, 50) + waits(2, 50));
  CHECK((part.silent.empty() && part.absent == Ranks{1, 3}));
  CHECK(contains(join(rank_sentences(part), " "),
                 "ranks 1, 3: either nothing was printed, or that output was not included"));
  CHECK(contains(join(rank_sentences(table_of(waits(0, 50))), " "), "does not say how many ranks"));
  CHECK_FALSE(table_of("world_size=2\n" + waits(5, 50)).world_size);
}

TEST_CASE("the numbers of different groups are never compared", "[diagnose]") {
  const std::string tensor = "PG ID 2 PG GUID 17(tp)";
  CHECK(lagging(table_of(waits(0, 50, tensor) + waits(1, 49, tensor))) == Ranks{1});
  CHECK(lagging(table_of(waits(0, 50, tensor) + waits(1, 49, "PG ID 2 PG GUID 18(tp)"))).empty());
  CHECK(lagging(table_of(waits(0, 50, tensor) + hears(1, 3))).empty());
  CHECK(lagging(table_of(waits(0, 50, world, "RECV") + hears(1, 3))).empty());
  CHECK(lagging(table_of(waits(0, 50) + "checkfail: attempt 2 of job 7\n" + waits(1, 9))).empty());
}

TEST_CASE("a counter that PyTorch 2.3 never set is unknown", "[diagnose]") {
  const RankTable table = table_of(
      "[rank2]:[E ProcessGroupNCCL.cpp:563] [Rank 2] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1, "
      "OpType=ALLREDUCE)\n[rank2]:[E ProcessGroupNCCL.cpp:1537] [PG 0 Rank 2] Timeout at NCCL work: 1, last enqueued "
      "NCCL work: 1, last completed NCCL work: 76280750235782912.\n");
  REQUIRE(table.rows.size() == 1);
  CHECK((table.rows[0].enqueued == 1 && !table.rows[0].completed));
}

TEST_CASE("srun's tasks place a rank only where no launcher runs under it", "[diagnose]") {
  const std::string error = "[rank1]: OSError: [Errno 28] No space left on device\n";
  const std::string notices =
      "srun: error: node1: task 0: Exited with exit code 1\nsrun: error: node2: task 1: Exited with exit code 1\n";
  CHECK(test::diagnose(error + notices).site.host == "node2");
  const std::string torchrun =
      "E0304 09:12:40.4 70 api.py:869] failed (exitcode: 1) local_rank: 1 (pid: 73) of binary\n";
  CHECK(test::diagnose(error + torchrun + notices).site.host.empty());
  CHECK(test::diagnose(joins(1, 16, "node1") + error + torchrun + notices).site.host == "node1");
}

TEST_CASE("srun's label is not taken for a rank where it labels whole launchers", "[diagnose]") {
  const std::string start = "0: " + joins(1, 16, "node1") + "1: " + joins(9, 16, "node2");
  const std::string error = "OSError: [Errno 28] No space left on device\n";
  CHECK(test::diagnose(start + "1: [rank9]: " + error).site.host == "node2");
  CHECK(test::diagnose(start + "1: " + error).site.host.empty());
  const std::string summary =
      "0:   host      : node1\n0:   rank      : 1 (local_rank: 1)\n0:   exitcode  : 1 (pid: 73)\n";
  CHECK(test::diagnose(start + "0: [rank1]: " + error + summary).site.host == "node1");
}

TEST_CASE("a launcher's local rank is not taken for the job's", "[diagnose]") {
  const std::string start = joins(1, 16, "node1") + joins(9, 16, "node2");
  const std::string death = "E0304 09:12:40.4 70 api.py:869] failed (exitcode: -9) local_rank: 1 (pid: 73) of binary\n";
  CHECK(test::diagnose(start + death).site.host.empty());
  const Diagnosis told = test::diagnose(start + death +
                                        "Root Cause (first observed failure):\n[0]:\n  host      : node2\n"
                                        "  rank      : 9 (local_rank: 1)\n  exitcode  : -9 (pid: 73)\n");
  CHECK((told.site.host == "node2" && told.origin.value_or(Event()).rank == 9));
}

TEST_CASE("every built-in cause has an owner, and a user's need not", "[diagnose]") {
  for (const CauseRule& cause : test::built_in_rules().causes) {
    INFO(cause.id);
    CHECK_FALSE(cause.owner.empty());
  }
  const Rulebook book = test::rules_from(
      "[[cause]]\nid = 'c'\ntitle = 'T'\nabout = 'A'\n[[signature]]\nid = 's'\nmessage = 'no index'\ncauses = 'c'\n");
  const Cause cause = test::diagnose_with(book, "RuntimeError: no index\n").causes.at(0);
  CHECK((cause.owner.empty() && !cause.retry));
}
