#!/usr/bin/env bash
# `checkfail triage --slurm-job` and `--slurm`, against real Slurm with accounting. triage.sh CHECKFAIL BUILD_DIR
# shellcheck disable=SC2016  # Jobs expand their own variables.
set -euo pipefail

needs=(slurmdbd mariadbd sacct sacctmgr setpriv)
# shellcheck source=tests/e2e/slurm/isolated.sh
source "$(dirname "$0")/isolated.sh"
# shellcheck source=tests/e2e/slurm/assertions.sh
source "$here/assertions.sh"
# shellcheck source=tests/e2e/slurm/small_cluster.sh
source "$here/small_cluster.sh"

export TZ=XST-5:30 # sacct takes local times.
chmod 755 .
start_cluster accounting
triage() { checkfail triage --format json "$@" >report.json; }
submit() { sbatch --parsable "$@"; }
# Whether accounting has caught up with the end of this job, and of all others.
accounted() {
  sacct -nXPDa -o jobid,state -S now-1hour >jobs.log
  [[ -z $(squeue --noheader) ]] && grep -q "^$1|" jobs.log && ! grep -q 'PENDING\|RUNNING' jobs.log
}

echo "# an array, of which node3 fails every task"
mkdir logs
cat >task.sh <<'SCRIPT'
#!/bin/bash
#SBATCH --output=logs/sweep-%A_%a.log
# The first tasks hold their CPUs until every node has some.
touch "begun.$SLURMD_NODENAME"
until [[ $(echo begun.*) == *node1*node2*node3*node4 ]]; do sleep 0.1; done
if [[ $SLURMD_NODENAME == node3 ]]; then
  echo "RuntimeError: CUDA error: uncorrectable ECC error encountered"
elif mkdir one-bug 2>/dev/null; then
  echo "RuntimeError: mat1 and mat2 shapes cannot be multiplied (8x3 and 4x5)"
else
  exit 0
fi
exit 1
SCRIPT
array=$(submit --array=0-15 --cpus-per-task=4 task.sh)
until_true "its tasks end" accounted "${array}_15"
triage --slurm-job "$array"
expect "each task is a report" \
  ".totals.reports == 16 and .totals.failures == 5 and ([.reports[].name] | index(\"job ${array}_15\"))"
expect "the bad node stands out, and no other" '.causes[0].owner == "hardware" and
  [.nodes[] | select(.stands_out) | [.name, .failures, .jobs]] == [["node3", 4, 4]] and (.nodes | length) == 4'
checkfail triage --slurm-job "$array" >report.txt
says "the text says why" "node3 stands out: 4 of its 4 jobs failed, against 1 of 12 that ran without it."
says "and what to do" "checkfail probe --slurm --nodes node3"
checkfail triage --format markdown --slurm-job "$array" >report.txt
says "so does Markdown" '| ` node3 ` | 4 | 4 |'
triage --slurm-job "${array}_3,${array}_4,${array}_3"
expect "tasks can be named" '.totals.reports == 2'
refuses "checkfail triage --slurm-job $array" --slurm-job "$array"
refuses "job 999 was not found" triage --slurm-job 999
refuses "specify the ids" triage --slurm-job '1,;id'
refuses "pass only one" triage --slurm --slurm-job 1
refuses "add --slurm" triage --all-users logs
refuses "absent: cannot open it" triage --slurm absent

echo "# a period"
hidden=$(submit --nodelist=node1 --wrap='srun sh -c "echo Segmentation fault; exit 139"
true')
cancelled=$(submit --nodelist=node2 --wrap='touch waiting; sleep 600')
never=$(submit --hold --wrap=true)
lost=$(submit --nodelist=node4 --requeue --wrap='touch held; sleep 600')
het=$(submit --nodelist=node1 : --nodelist=node2 --wrap='echo "KeyError: 7"; exit 1')
echo "RuntimeError: only root may read this" >private.txt
chmod 600 private.txt
mkdir -m 777 public
foreign=$(setpriv --reuid=65534 --regid=65534 --clear-groups \
  sbatch --parsable --no-requeue --nodelist=node1 --output=public/out --wrap='exit 1')
until_true "two of them run" test -e waiting -a -e held
scancel "$cancelled" "$never"
scontrol update NodeName=node4 State=DOWN Reason=power
is_requeued() { [[ $(squeue --noheader --jobs="$lost" --format=%T) == PENDING ]]; }
until_true "one is requeued" is_requeued
scancel "$lost"
until_true "all have ended" accounted "$foreign"
triage --slurm
expect "jobs that succeeded only count for their nodes" '([.nodes[].jobs] | add) == 21 and .totals.reports == 9'
expect "a step's crash is found in a job that completed" "report(\"job $hidden\") | .state == \"completed\" and .cause != \"no-failure\""
expect "a node's failure is found behind a requeue" "report(\"job $lost\") | .state == \"node_fail\" and .nodes == [\"node4\"]"
expect "a heterogeneous job is one report" "report(\"job $het\").nodes == [\"node1\", \"node2\"]"
expect "a cancellation is not its node's failure" "report(\"job $cancelled\").cause == \"job.signalled\" and
  node(\"node2\").failures == ([.reports[] | select(.state == \"failed\" and (.nodes | index(\"node2\")))] | length)"
triage --slurm --since 2h logs
expect "output that accounting does not know is found in a directory" \
  '.notes == [] and .nodes[0].name == "node3" and .nodes[0].cause_count == 4 and .causes[0].owner == "hardware"'
expect "the node stands out by its cause among the other failures" '.nodes[0].stands_out | test("with hardware.memory, against 0 of")'
triage --slurm --nodes node3
expect "nodes can be chosen" '[.nodes[].name] == ["node3"]'
ln -sf ../private.txt public/out
checkfail triage --slurm --all-users --format html >report.txt
says "other users' jobs are included on request" "job $foreign"
! grep -q "only root may" report.txt || fail "a file that its submitter does not own was read" report.txt
sleep 1
triage --slurm --since "$(date -u +%FT%TZ)"
expect "an empty period is no error" '.totals.reports == 0'

echo "# jobs that span every node"
cat >rank.sh <<'SCRIPT'
#!/bin/bash
[[ $SLURMD_NODENAME == node3 ]] || exit 0
echo "RuntimeError: CUDA error: uncorrectable ECC error encountered"
exit 1
SCRIPT
chmod +x rank.sh
wide=$(submit --array=0-3 --nodelist='node[1-3]' --nodes=3 --wrap='srun --label ./rank.sh')
until_true "they end" accounted "${wide}_3"
triage --slurm-job "$wide"
expect "the node that their logs point to stands out" \
  '[.nodes[] | [.name, .failures, .stands_out != null]] == [["node3", 4, true], ["node1", 0, false], ["node2", 0, false]]'
