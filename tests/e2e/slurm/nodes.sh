#!/usr/bin/env bash
# Comparing the nodes' lines without Slurm, and --passive. The GPUs are mocks. nodes.sh CHECKFAIL BUILD_DIR
set -euo pipefail

# shellcheck source=tests/e2e/slurm/assertions.sh
source "$(dirname "$0")/assertions.sh"
PATH=$(realpath "$(dirname "$1")"):$PATH
build=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
ulimit -c 0
unset CUDA_VISIBLE_DEVICES SLURM_JOB_ID SLURMD_NODENAME
export LD_LIBRARY_PATH=$build/tests/mocks

probe() { checkfail probe --program "$build/tests/trainer" "$@"; }
compare() { checkfail probe --format json --probes "$@" >report.json; }

echo "# --passive"
MOCK=abort:cuDevicePrimaryCtxRetain probe --format json >report.json
expect "the probes make a context" 'any(.probes[]; .status == "crashed")'
MOCK=abort:cuDevicePrimaryCtxRetain probe --format json --passive >report.json
expect "and with --passive none does" \
  'all(.probes[]; .status != "crashed") and any(.probes[]; .id == "driver" and .status == "passed")'

echo "# one odd node among 64"
probe driver devices --format jsonl >usual.jsonl
MOCK_DRIVER=535.54.03 probe driver devices --format jsonl >old.jsonl
MOCK=worn-out probe driver devices --format json >worn.json
(($(wc -l <usual.jsonl) == 1)) || fail "a report is not one line" usual.jsonl
for node in node{01..64}; do
  sed "s/^/$node: /" "$([[ $node == node07 ]] && echo old.jsonl || echo usual.jsonl)"
done >pdsh.txt
checkfail probe --probes - <pdsh.txt >report.txt
says "pdsh's prefix names it" "node07 differs: driver 535.54.03, the other 63 have 550.54.14"
checkfail probe --probes pdsh.txt --exit-code >report.txt && fail "--exit-code gave 0 for an odd node" report.txt
grep -v node07 pdsh.txt | checkfail probe --probes - --exit-code >report.txt
says "without it, all is well" "The 63 nodes that were tested show no differences."
grep 'node0[67]' pdsh.txt | compare -
expect "of two, neither is taken for right" 'states == "differs differs" and .differences[0].majority == false'

echo "# what launchers do to the lines"
on() { jq -c --arg host "$1" '.host = $host | .node = "batch-host"' "$2"; }
{
  on a1 usual.jsonl | sed 's/^/[1,0]<stdout>:/'
  echo "mpirun: a warning"
  on a2 usual.jsonl | jq -cS . | sed 's/$/\r/'
  on a3 usual.jsonl | cut -c 1-200
  sed 's/^/a4: /' worn.json
} >mixed.txt
compare mixed.txt --nodes 'a[1-4]'
expect "hosts are told apart though they inherit one node name, and a report of several lines is read" \
  '[.nodes[] | "\(.name) \(.state)"] == ["a1 ok", "a2 ok", "a4 faulty", "a3 untested"]'
expect "the damaged line and the stray one are noted" '.notes | (.[0] | test("mixed.txt:4")) and (.[1] | test("a warning"))'
head -4 mixed.txt | checkfail probe --probes - --exit-code >report.txt && fail "--exit-code gave 0 for a lost report" report.txt
checkfail probe --probes mixed.txt --nodes 'a[1-4]' --format jsonl 2>/dev/null | compare -
expect "a comparison's lines can be compared again" 'states == "ok ok untested faulty"'
on $'x\e[2J' old.jsonl | cat - pdsh.txt | checkfail probe --probes - >report.txt
! grep -q $'\e' report.txt || fail "a node's name steers the terminal" report.txt
sed '2s/"schema":1/"schema":2/' pdsh.txt >newer.txt
refuses "use a newer checkfail" probe --probes newer.txt
refuses "--nodes needs --slurm or --probes" probe --nodes a1

echo "# with a log"
sed 's/^/node65: /' worn.json >>pdsh.txt
log() { echo "$1: RuntimeError: CUDA error: uncorrectable ECC error encountered"; }
log node65 | checkfail --probes pdsh.txt --format json >report.json
expect "the report of the origin's host counts" 'verdict == "hardware.memory confirmed hardware true"'
log node99 | checkfail --probes pdsh.txt --format json >report.json
expect "another host's does not" 'verdict == "hardware.memory likely hardware true" and .probes_count == false'
