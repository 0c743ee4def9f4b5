// What releases print that the test against real Slurm cannot show. The samples follow Slurm's source.

#include <algorithm>

#include "catch.h"
#include "model/error.h"
#include "slurm/host_list.h"
#include "slurm/job_log.h"
#include "slurm/job_site.h"
#include "support/analysis.h"
#include "support/sandbox.h"

using namespace checkfail;
using Names = std::vector<std::string>;

namespace {

JobRecord accounted(std::string text, const std::string& id) {
  std::replace(text.begin(), text.end(), '|', '\x1f');
  return parse_sacct(text, id).value_or(JobRecord());
}

struct Verdict {
  Diagnosis diagnosis;
  JobReport job;
};

// As --slurm-job does it, without probes.
Verdict diagnose_job(JobRecord record, const std::string& output, const std::vector<Xid>& xids = {}) {
  const test::Sandbox box;
  box.write("job.out", output);
  record.outputs = {box.path("job.out")};
  JobLog log = read_job_log(record, {}, 0, test::built_in_matcher());
  JobReport job{record};
  for (const bool last : {false, true}) {
    const Analysis analysis(test::built_in_rules(), log.findings);
    const Diagnosis diagnosis = analysis.conclude();
    place_failure(job, analysis, diagnosis, {});
    if (last) return {diagnosis, job};
    join_xids(job, xids, analysis, diagnosis, {}, log.last_write);
    add_xids(log.findings, job.xids, test::built_in_matcher());
  }
  return {};
}

JobRecord ended(const std::string& state) {
  return {.id = "7", .source = "sacct", .state = state, .start = 1000000, .end = 1050000, .nodes = {"n1", "n2"}};
}

std::string verdict(const Verdict& outcome) {
  const Cause& cause = outcome.diagnosis.causes.at(0);
  return cause.id + " " + cause.owner + (cause.retry ? " retry" : "") + " @" + outcome.job.node;
}

}  // namespace

TEST_CASE("host lists go both ways, and hold only plain names", "[slurm]") {
  CHECK(expand_hosts("gpu[08-10,12],login r[1-2]n[1]") ==
        Names{"gpu08", "gpu09", "gpu10", "gpu12", "login", "r1n1", "r2n1"});
  for (const std::string list : {"gpu[08-10,12]", "n[9-11]", "login,n7", "n[01,1]"})
    CHECK(compress_hosts(expand_hosts(list)) == list);
  for (const char* list : {"n[3-1]", "n[1-", "n[1-999999999]", "-n1", "/etc/hosts", "n1;id", "$(id)", "n[a]"})
    CHECK_THROWS_AS(expand_hosts(list), Error);
  CHECK(is_same_host("N1", "n1.example.org"));
  CHECK_FALSE(is_same_host("n1.a", "n1.b"));
  CHECK_FALSE(is_same_host("n1", "n10"));
}

TEST_CASE("sinfo's rows give each node once, with its GPUs and default partition", "[slurm]") {
  const auto nodes = parse_nodes(
      "a|a|mixed-|short|gpu:a100:4(S:0,1),gpu:2,shard:16|none\n"
      "a|a|mixed-|main*|gpu:a100:4(S:0,1),gpu:2,shard:16|none\n"
      "b|b|idle~|main*|(null)|none\n"
      "c|c|draining|main*|gpu:8|fan | again\n");
  REQUIRE(nodes.size() == 3);
  CHECK((nodes[0].partition == "main" && nodes[0].gpus == 6 && nodes[0].takes_jobs()));
  CHECK_FALSE(nodes[1].answers());
  CHECK((nodes[2].answers() && !nodes[2].takes_jobs() && nodes[2].reason == "fan | again"));
}

TEST_CASE("scontrol's record is read whatever a name or a comment holds", "[slurm]") {
  const std::string record =
      "JobId=12 ArrayJobId=10 ArrayTaskId=2 JobName=x JobState=RUNNING\n"
      "   UserId=ann(1000) GroupId=ann(1000) MCS_label=N/A\n"
      "   JobState=NODE_FAIL Reason=NodeDown FailedNode=n2 Dependency=(null)\n"
      "   Requeue=1 Restarts=2 BatchFlag=1 Reboot=0 ExitCode=0:9\n"
      "   StartTime=1000 EndTime=Unknown Deadline=N/A\n"
      "   ReqNodeList=n9 ExcNodeList=n8\n"
      "   NodeList=n[1-2]\n"
      "   BatchHost=n1\n"
      "   SubmitLine=sbatch --wrap NodeList=n7\n"
      "   WorkDir=/w d\n"
      "   Comment=StdOut=/elsewhere\n"
      "   StdErr=\n"
      "   StdOut=/w d/%u-%N-%3a-100%%.out\n\n";
  const JobRecord job = parse_scontrol(record, "10_2", "").value_or(JobRecord());
  CHECK((job.id == "12" && job.state == "NODE_FAIL" && job.failed_node == "n2" && job.status == 137));
  CHECK((job.restarts == 2 && job.start == 1000 && job.end == 0 && job.nodes == Names{"n1", "n2"}));
  CHECK(job.outputs == Names{"/w d/ann-n1-002-100%.out"});
  CHECK_THROWS_AS(parse_scontrol(record + record, "10", ""), Error);
}

TEST_CASE("sacct gives the output's path, or else the command line or the default does", "[slurm]") {
  const std::string heading = "JobID|JobIDRaw|State|ExitCode|Start|End|NodeList|User|JobName|WorkDir|SubmitLine";
  const JobRecord newer = accounted(heading + "|FailedNode|StdOut|StdErr|Restarts\n" +
                                        "7|7|CANCELLED by 1000|0:0|5|9|n1|ann|t|/w|sbatch t.sh||logs/%x-%j.out|e|1\n" +
                                        "7.0|7.0|OUT_OF_MEMORY|0:125|5|9|n1||python||srun python||||\n",
                                    "7");
  CHECK((newer.state == "CANCELLED" && newer.restarts == 1 && newer.notes.size() == 1));
  CHECK(newer.outputs == Names{"/w/logs/t-7.out", "/w/e"});
  CHECK(accounted(heading + "\n7|7|FAILED|1:0|5|9|n1|ann|t|/w|sbatch -o /l/%j t.sh\n", "7").outputs == Names{"/l/7"});
  CHECK(accounted(heading + "\n7_3|9|FAILED|1:0|5|9|n1|ann|t|/w|sbatch t.sh\n", "7_3").outputs ==
        Names{"/w/slurm-7_3.out"});
  CHECK(accounted(heading + "\n", "7").source.empty());
}

TEST_CASE("sacct's components of a heterogeneous job make one record", "[slurm]") {
  const JobRecord job = accounted(
      "JobID|JobIDRaw|State|ExitCode|Start|End|NodeList|WorkDir|SubmitLine|FailedNode\n"
      "7+1|8|NODE_FAIL|1:0|5|12|n[2-3]|/w|sbatch t.sh|n3\n"
      "7+1.0|8.0|CANCELLED|0:9|5|12|n[2-3]||srun|\n"
      "7+0|7|FAILED|2:0|5|9|n[1-2]|/w|sbatch t.sh|\n",
      "7+1");
  CHECK((job.id == "7" && job.state == "NODE_FAIL" && job.failed_node == "n3" && job.status == 2 && job.end == 12));
  CHECK(job.nodes == Names{"n1", "n2", "n3"});
  CHECK((job.het_group_of("n2") == 0 && job.het_group_of("n3") == 1 && !job.het_group_of("n4")));
  CHECK(job.outputs == Names{"/w/slurm-7.out"});
}

TEST_CASE("every file name pattern is expanded as the release that ran the job did", "[slurm]") {
  const test::Sandbox box;
  const auto outputs = [&](const std::string& pattern, const std::string& command = "sbatch t.sh") {
    const std::string folder = box.path("w");
    Names paths = accounted(
                      "JobID|JobIDRaw|Start|NodeList|User|JobName|WorkDir|SubmitLine|StdOut|Restarts|SLUID\n"
                      "7_13|9|5|n[1-2]|ann|42|" +
                          folder + "|" + command + "|" + pattern + "|2|s8FXJ3KQ0V1A00\n",
                      "7_13")
                      .outputs;
    for (std::string& path : paths) path.erase(0, folder.size() + 1);
    return paths;
  };
  CHECK(outputs("%% %A %a %b %J %j %N %n %r %S %s %t %u %x") ==
        Names{"% 7 13 3 9 9 n1 0 2 s8FXJ3KQ0V1A00 batch 0 ann 42"});
  CHECK(outputs("%3r %03j %12j %4x %9s %3q %") == Names{"002 009 0000000009 42 batch %3q %"});
  CHECK(outputs("\\%j-%r") == Names{"%j-%r"});

  for (const char* name : {"9-host-a", "8-host-a", "9-3-%r.", "9-%b", "[9.0]n1-00", "[9.0]n2-01", "[9.0]n3-02",
                           "[8.0]n1-00", "[9.0]n1-00.bak"})
    box.write(std::string("w/") + name, "");
  CHECK(outputs("%j-%N") == Names{"9-host-a"});
  CHECK(outputs("8-%N") == Names{"8-n1"});
  CHECK(outputs("%j-%b-%r.") == Names{"9-3-%r."});
  CHECK(outputs("%j-%b") == Names{"9-%b"});
  CHECK(outputs("[%J]%N-%2t", "/usr/bin/srun train") == Names{"[9.0]n1-00", "[9.0]n2-01"});
}

TEST_CASE("a job's state explains a log that does not, and yields to one that does", "[slurm]") {
  const std::string killed = "srun: error: n2: task 1: Killed\n";
  CHECK(verdict(diagnose_job(ended("OUT_OF_MEMORY"), killed)).starts_with("memory.host-exhausted program @"));
  CHECK(diagnose_job(ended("OUT_OF_MEMORY"), killed).diagnosis.causes[0].confidence == Confidence::likely);
  CHECK(verdict(diagnose_job(ended("PREEMPTED"), "step 1\n")) == "job.time-limit scheduler retry @");
  JobRecord lost = ended("NODE_FAIL");
  lost.failed_node = "n2";
  CHECK(verdict(diagnose_job(lost, "step 1\n")) == "dist.peer-died hardware retry @n2");
  CHECK(verdict(diagnose_job(ended("TIMEOUT"), "1: OSError: [Errno 28] No space left on device\n" + killed)) ==
        "resource.disk-full environment @n2");
  CHECK(diagnose_job(ended("COMPLETED"), "step 1\n").diagnosis.outcome == Outcome::no_failure);
}

TEST_CASE("an appended log is diagnosed from its last requeue on", "[slurm]") {
  JobRecord job = ended("FAILED");
  job.restarts = 1;
  CHECK(verdict(diagnose_job(job,
                             "OSError: [Errno 28] No space left on device\n"
                             "[1970-01-02T00:00:00.1] error: *** JOB 7 ON n1 CANCELLED AT 1970-01-02T00:00:00 DUE TO "
                             "PREEMPTION ***\nModuleNotFoundError: No module named 'yaml'\n")) ==
        "python.module-missing environment @");
}

TEST_CASE("an Xid is joined by host, time and GPU", "[slurm]") {
  const std::string log =
      "n1:7:7 [0] NCCL INFO comm 0x1 rank 0 nranks 2 cudaDev 0 busId 3b000 - Init COMPLETE\n"
      "n2:7:7 [4] NCCL INFO comm 0x1 rank 1 nranks 2 cudaDev 4 busId 5e000 - Init COMPLETE\n"
      "[rank0]:[E ProcessGroupNCCL.cpp:563] [Rank 0] Watchdog caught collective operation timeout: "
      "WorkNCCL(SeqNum=81, OpType=ALLREDUCE, Timeout(ms)=600000) ran for 600031 milliseconds before timing out.\n";
  const auto with = [&](const std::string& stamp, const std::string& host, const std::string& bus) {
    const auto xid = xid_in_line(stamp + " " + host + " kernel: [9.1] NVRM: Xid (PCI:" + bus + "): 79, pid=7, lost", 0);
    REQUIRE(xid);
    return diagnose_job(ended("FAILED"), log, {xid.value_or(Xid())});
  };
  const std::string in_time = "1970-01-13T05:29:00.5+02:00";  // Eleven minutes before the end.
  const Verdict joined = with(in_time, "n2.example.org", "0000:5E:00");
  CHECK(verdict(joined) == "hardware.lost hardware retry @n2");
  CHECK((joined.diagnosis.origin.value_or(Event()).rank == 1 && joined.diagnosis.site.card == "4"));
  for (const Verdict& apart :
       {with(in_time, "n3", "0000:5e:00"), with(in_time, "n2", "0000:3b:00"),
        with("1970-01-13T01:00:00Z", "n2", "0000:5e:00"), with("1970-01-13T03:45:00+0000", "n2", "0000:5e:00")})
    CHECK(verdict(apart) == "dist.desync program @n2");

  const std::int64_t new_year = 365L * 86400 + 86400;
  const auto december = xid_in_line("Dec 31 12:00:00 n1 kernel: NVRM: Xid (PCI:0000:3b:00): 79", new_year);
  CHECK(new_year - december.value_or(Xid()).time < 3L * 86400);
  CHECK(new_year > december.value_or(Xid()).time);
  CHECK_FALSE(xid_in_line("Dec 31 12:00:00 n1 logger[7]: NVRM: Xid (PCI:0000:3b:00): 79", new_year));
}

TEST_CASE("a host that a log makes up is no node", "[slurm]") {
  CHECK(node_called("n9", ended("FAILED"), {}).empty());
  CHECK(node_called("-oProxy", {}, {}).empty());
  CHECK(node_called("host-b", ended("FAILED"), {{"n1", "host-a"}, {"n2", "host-b"}}) == "n2");
}
