#!/usr/bin/env bash
# docs/clusters.md against real Slurm. The GPUs are mocks. slurm.sh CHECKFAIL BUILD_DIR
# shellcheck disable=SC2016  # Jobs expand their own variables.
set -euo pipefail

needs=()
# shellcheck source=tests/e2e/slurm/isolated.sh
source "$(dirname "$0")/isolated.sh"
# shellcheck source=tests/e2e/slurm/assertions.sh
source "$here/assertions.sh"
# shellcheck source=tests/e2e/slurm/small_cluster.sh
source "$here/small_cluster.sh"
ulimit -c 0

trainer=$build/tests/trainer
for node in node{1..4}; do
  mkdir "$node.libraries"
  cp "$build"/tests/mocks/lib{cuda.so.1,nvidia-ml.so.1,cublas.so.12,cudnn.so.7} "$node.libraries"
done
rm node3.libraries/libcudnn.so.7 # The planted fault.
start_cluster plain
export LD_LIBRARY_PATH=$PWD/libraries

state_of() { squeue --noheader --states=all --jobs="$1" --format=%T | sort -u; }
is() { [[ $(state_of "$1") == "$2" ]]; }
submit() { sbatch --parsable "$@"; }
jobs_so_far() { squeue --noheader --states=all --format=%i | sort -n | tail -1; }
diagnose() { checkfail --format json --slurm-job "$@" >report.json; }
probe() { checkfail probe --slurm --format json "$@" >report.json; }
# A requeued job waits for its old credentials to expire. These tests cannot.
has_ended() {
  if [[ $(squeue --noheader --states=all --jobs="$1" --format='%T %r') == "PENDING BeginTime" ]]; then
    sleep 2
    scontrol update JobId="$1" StartTime=now
  fi
  [[ $(state_of "$1") =~ FAILED|COMPLETED ]]
}

# Slurm looks at time limits twice a minute, so this job goes first. Its script outlives the notice.
slow=$(submit --nodelist=node1 --time=5 --output='slow %x-%6j.out' --job-name='a b' --wrap='echo step 1; sleep 600')
until_true "the slow job runs" is "$slow" RUNNING
scontrol update JobId="$slow" EndTime=now+1

echo "# a running job that hangs"
printf '%s\n' 'import threading' 'print("begun", flush=True)' 'threading.Event().wait()' >stuck.py
hung=$(submit --nodelist=node2,node3 --nodes=2 --output=hung.out --wrap='srun python3 stuck.py')
has_begun() { [[ $(grep -cs begun hung.out) == 2 ]]; }
until_true "its ranks begin" has_begun
diagnose "$hung"
expect "its stacks are sampled on its nodes" \
  '.causes[0].id == "hang.deadlock" and .origin.user_frame.line == 3 and (.origin.host | test("node[23]"))'
scancel "$hung"
until_true "it ends" is "$hung" CANCELLED

echo "# a failed job of four ranks"
cat >rank.sh <<'SCRIPT'
#!/bin/bash
echo "$SLURMD_NODENAME:$$:$$ [0] NCCL INFO comm 0x7f10 rank $SLURM_PROCID nranks 4 cudaDev 0 busId 3b000 - Init COMPLETE"
"$1" || { touch "died.$SLURM_JOB_ID"; exit 1; }
until [[ -e died.$SLURM_JOB_ID ]]; do sleep 0.1; done
echo "RuntimeError: [../third_party/gloo/gloo/transport/tcp/pair.cc:534] Connection closed by peer [10.0.0.3]:4410" >&2
exit 1
SCRIPT
chmod +x rank.sh
failed=$(submit --nodes=4 --wrap="srun --label ./rank.sh $trainer")
until_true "it fails" is "$failed" FAILED
diagnose "$failed" --program "$trainer"
expect "the origin is the rank without cuDNN" \
  '.origin | .rank == 2 and .host == "node3" and .card == "0" and .bus == "0000:3b:00" and (.message | test("libcudnn.so.7"))'
expect "its state and node are given" '.job | .state == "FAILED" and .status == 1 and .node == "node3" and (.nodes | length) == 4'
expect "the login node, which has no cuDNN either, confirms nothing" \
  '.causes[0].id == "library.cudnn-missing" and .causes[0].confidence != "confirmed" and all(.probes[]; .status == "skipped")'
command=$(jq -r .job.command report.json)
checkfail --slurm-job "$failed" >report.txt
says "the text names them too" "The origin is rank 2, on node3, GPU 0 at 0000:3b:00."
[[ $(head -1 report.txt) == "cause ("* ]] || fail "the log's diagnosis does not come first" report.txt
jq -nc --arg job "$failed" '{method: "initialize"}, {method: "tools/call", params: {name: "diagnose", arguments: {slurm_job: $job}}} |
  {jsonrpc: "2.0", id: .method} + .' | checkfail mcp >report.txt
says "so does the MCP server" "The origin is rank 2, on node3"
refuses "not inside a Slurm allocation" probe --slurm
SLURM_JOB_ID=$failed refuses "not a running job" probe --slurm --nodes node1
refuses "specify a job id" --slurm-job '1;id'
refuses "is not a list" probe --slurm --nodes './node1'
[[ $(jobs_so_far) == "$failed" ]] || fail "something was queued or allocated unasked" controller.log
bash -c "$command --format json" >report.json
expect "the srun command that was printed confirms it" 'verdict == "library.cudnn-missing confirmed environment false"'

checkfail triage --format json --slurm-job "$failed" >report.json
expect "triage needs no accounting for a recent job" \
  '.reports[0].cause == "library.cudnn-missing" and [.nodes[] | select(.failures > 0).name] == ["node3"]'
refuses "sacct failed" triage --slurm

echo "# inside an allocation"
live=$(submit --nodes=4 --wrap="srun --label ./rank.sh $trainer; touch over.\$SLURM_JOB_ID; sleep 600")
until_true "its step fails" test -e "over.$live"
diagnose "$live"
expect "the origin's node is probed, and that does not count without the user's word" \
  '(.environment.description | endswith("on node3")) and .probes_count == false and .job.command == null'
diagnose "$live" --program "$trainer"
expect "with it, the fault is confirmed" 'verdict == "library.cudnn-missing confirmed environment false"'
echo 'echo export MOCK_DRIVER=535.54.03' >node2.hook
SLURM_JOB_ID=$live probe --program "$trainer"
expect "the one node with the planted fault is found" \
  'states == "ok differs faulty ok" and [.nodes[] | .causes[].id] == ["library.cudnn-missing"]'
expect "and the one with another driver" \
  'any(.differences[]; .summary == "node2 differs: driver 535.54.03, the other 3 have 550.54.14")'
SLURM_JOB_ID=$live checkfail probe --slurm --passive --format jsonl --program "$trainer" >nodes.jsonl
expect "--passive reaches the nodes" 'any(.probes[]; .id == "cuda" and (.detail | test("--passive")))' nodes.jsonl
diagnose "$failed" --probes nodes.jsonl
expect "of saved lines, the origin's node's counts" 'verdict == "library.cudnn-missing confirmed environment false"'
: >node2.hook
scancel "$live"

echo "# an Xid behind a vague error"
cat >vague.sh <<'SCRIPT'
#!/bin/bash
[[ $SLURM_PROCID == 0 ]] || { echo "RuntimeError: CUDA error: unspecified launch failure" >&2; exit 1; }
SCRIPT
chmod +x vague.sh
vague=$(submit --nodelist=node1,node4 --nodes=2 --wrap='srun --label ./vague.sh; touch over.$SLURM_JOB_ID; sleep 600')
until_true "its step fails" test -e "over.$vague"
xid='NVRM: Xid (PCI:0000:5e:00): 79, pid=4120, GPU has fallen off the bus.'
{
  echo "$(date -d '-1 day' +%FT%T%z) node4 kernel: $xid"
  echo "$(date +%FT%T%z) node2 kernel: $xid"
  echo "$(date +%FT%T%z) node1 kernel: $xid"
} >journal.txt
diagnose "$vague" journal.txt --no-probe
expect "Xids of other times and nodes do not count" \
  '.causes[0].owner == "program" and [.job.xids[] | .node, .ignored != null] == ["node1", true] and .job.node == "node4"'
printf 'echo "export %s"\n' "LD_PRELOAD=$build/tests/mocks/kernel_log.so" "MOCK_KERNEL_LOG=$xid" >node4.hook
diagnose "$vague"
expect "one in the kernel's log of the origin's node does, and names the GPU" \
  'verdict == "hardware.lost likely hardware true" and .origin.rank == 1 and .origin.bus == "0000:5e:00" and .job.node == "node4"'
: >node4.hook
SLURM_JOB_ID=$vague probe host --nodes 'node[1-2]'
expect "a node outside the allocation is left alone" 'states == "ok unavailable"'
[[ $(jobs_so_far) == "$vague" ]] || fail "something was queued or allocated unasked" controller.log
scancel "$vague"

echo "# a heterogeneous job"
het_job() { submit --output='het-%j-%12A-%r-%S.out' --nodelist=node1 : --nodelist=node3,node4 --nodes=2 --wrap="$1"; }
het=$(het_job "srun --label : ./rank.sh $trainer; touch over.\$SLURM_JOB_ID; sleep 600")
until_true "its step fails" test -e "over.$het"
for id in "$het" "$het+1" $((het + 1)); do
  diagnose "$id" --program "$trainer"
  expect "$id gives the whole job, and its second component's node is probed" \
    "(.job | .id == \"$het\" and .nodes == [\"node1\", \"node3\", \"node4\"] and .node == \"node3\")
     and verdict == \"library.cudnn-missing confirmed environment false\""
done
SLURM_JOB_ID=$het probe --program "$trainer"
expect "the nodes of all components are compared" 'states == "ok faulty ok"'
refuses "does not know job $het+2" --slurm-job "$het+2"
scancel "$het"
het=$(het_job 'srun --label : ./vague.sh')
until_true "it fails" is "$het" FAILED
diagnose "$het"
expect "srun's task 1 of a component is not taken for the label 1" '.job.node == null or .job.node == "node\(.origin.rank + 2)"'
het=$(het_job "srun --label : sh -c '[ \$SLURMD_NODENAME != node4 ] || exec ./vague.sh'")
until_true "it fails" is "$het" FAILED
diagnose "$het"
expect "the only node with a failed task is the origin's" '.origin.rank == 2 and .job.node == "node4"'
het=$(het_job 'srun : python3 stuck.py')
all_begun() { [[ $(cat "het-$het"-*.out 2>/dev/null | grep -c begun) == 3 ]]; }
until_true "its ranks begin" all_begun
diagnose "$het"
expect "every component's stacks are sampled" '.causes[0].id == "hang.deadlock" and .job.notes == []'
scancel "$het"

echo "# the script in docs/clusters.md"
sed -n '/^```bash$/,/^```$/{/^```/!p}' "$here/../../../docs/clusters.md" >retry.sh
cat >faults.sh <<'SCRIPT'
#!/bin/bash
attempt=${SLURM_RESTART_COUNT:-0}
names=(alpha beta gamma delta epsilon)
[[ $1:$SLURM_PROCID:$attempt != ecc:1:0 ]] || echo "$SLURMD_NODENAME" >worn-node
case $1:$SLURMD_NODENAME:$attempt in
  ecc:"$(cat worn-node 2>/dev/null)":*) echo "RuntimeError: CUDA error: uncorrectable ECC error encountered" ;;
  ecc:*) exit 0 ;;
  port:*) echo "RuntimeError: Address already in use" ;;
  ever-new:*) echo "RuntimeError: Connection closed by peer ${names[attempt]}" ;;
  then-a-bug:*:0) echo "RuntimeError: CUDA error: all CUDA-capable devices are busy or unavailable" ;;
  then-a-bug:*) echo "RuntimeError: mat1 and mat2 shapes cannot be multiplied (8x3 and 4x5)" ;;
esac
exit 1
SCRIPT
chmod +x faults.sh
declare -A job_of
job_of[ecc]=$(submit --exclude=node2 --nodes=2 retry.sh ./faults.sh ecc)
for fault in port ever-new then-a-bug; do job_of[$fault]=$(submit retry.sh ./faults.sh "$fault"); done
all_ended() {
  local job ended=true
  for job in "${job_of[@]}"; do has_ended "$job" || ended=false; done
  $ended
}
until_true "its jobs end" all_ended
record() { scontrol show job "${job_of[$1]}" | cat - "slurm-${job_of[$1]}.out" >report.txt; }
record ecc
says "after an ECC error the job goes through" "JobState=COMPLETED"
scontrol show hostnames "$(squeue --noheader --states=all --jobs="${job_of[ecc]}" --format=%x)" | sort >excluded.txt
[[ $(<excluded.txt) == "$(echo node2 | sort - worn-node)" ]] || fail "the worn node is not added to the user's" excluded.txt
says "the first attempt stays in the log" "uncorrectable ECC error"
diagnose "${job_of[ecc]}"
expect "and is not held against the second" '.outcome == "no-failure" and .job.restarts == 1'
record port
says "a repeated fingerprint stops it" "it failed in this way before; see checkfail-${job_of[port]}.2.json"
says "and no node is excluded" "ExcNodeList=(null)"
record ever-new
says "requeues are capped" "requeued 3 times; see checkfail-${job_of[ever-new]}.4.json"
says "a cause that is only possible excludes no node" "ExcNodeList=(null)"
record then-a-bug
says "the program's own error is not retried" "a retry will not help; see checkfail-${job_of[then-a-bug]}.2.json"

echo "# a time limit"
until_true "the slow job is ended" is "$slow" TIMEOUT
diagnose "$slow"
expect "it is the scheduler's, and no node's" \
  'verdict == "job.time-limit likely scheduler false" and .job.node == null and (.origin.file | test("slow a b-0+1.out"))'
echo "step 1" >slow*.out
diagnose "$slow"
expect "the state tells it where the log does not" 'verdict == "job.time-limit likely scheduler false"'

echo "# hung, or unavailable"
until_true "all nodes are idle" all_idle
busy=$(submit --nodelist=node1 --exclusive --wrap='sleep 600')
until_true "one node is taken" is "$busy" RUNNING
scontrol update NodeName=node2 State=DRAIN Reason=fan
echo 'echo export MOCK=hang' >node3.hook
probe driver --nodes 'node[1-5]' --probe-timeout 5
expect "a busy, a drained and an unknown node are unavailable; one whose driver hangs is hung" \
  'states == "unavailable unavailable hung ok unavailable" and (node("node2").detail | test("fan"))
   and (node("node3").probes[0].detail | test("hung in cuInit"))'
[[ -z $(squeue --noheader --states=PENDING) ]] || fail "a job was left in the queue" controller.log
scancel "$busy"
scontrol update NodeName=node2 State=RESUME
until_true "all nodes are idle" all_idle
lost=$(submit --nodes=4 --no-requeue --wrap='touch over.$SLURM_JOB_ID; sleep 600')
until_true "a job holds them" test -e "over.$lost"
echo "until [ -e $PWD/freed ]; do sleep 1; done" >node3.hook
stop_node node4
SLURM_JOB_ID=$lost checkfail probe --slurm driver --probe-timeout 8 >report.txt
says "a dead node does not cost the others' results" "4 nodes: 2 ok, 1 hung, 1 unavailable"
says "the one that takes its task and stalls is hung" "node3 hung:"
says "the one that Slurm cannot reach is unavailable" "node4 unavailable:"
touch freed
scontrol update NodeName=node4 State=DOWN Reason=power
until_true "the job loses it" is "$lost" NODE_FAIL
diagnose "$lost"
expect "a node failure is the hardware's, and points at that node" \
  '(.causes[0] | .owner == "hardware" and .retry and .confidence == "possible") and .job.node == "node4"'

echo "# a job that scontrol has forgotten"
restart_controller
diagnose "$failed"
expect "its output is found by its default name" \
  '.job.state == null and .origin.rank == 2 and .job.node == "node3" and (.job.notes[0] | test("forgotten"))'
refuses "checkfail --slurm-job $slow FILE" --slurm-job "$slow"
[[ -z $(jobs_so_far) ]] || fail "something was queued or allocated unasked" controller.log
