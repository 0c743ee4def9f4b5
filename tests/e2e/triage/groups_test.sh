#!/usr/bin/env bash
# Grouping, dates, and what a group has in common.
# shellcheck source=tests/e2e/triage/common.sh
source "$(dirname "$0")/common.sh"

mkdir logs
for n in {10..23}; do
  {
    echo "cuDNN version: 9.1.$((n % 2))"
    echo "CUDA runtime version: 12.$((n % 3))"
    echo "GPU 0: NVIDIA GeForce RTX 4090"
    echo "2025-03-$n 08:00:00,123 INFO step $n"
    traceback "$oom" "$( ((n < 20)) && echo forward || echo backward)"
  } >"logs/oom-$n.log"
done
for n in {1..9}; do
  {
    echo "cuDNN version: 8.9.$n"
    echo "CUDA runtime version: 12.$((n % 3))"
    echo "GPU 0: NVIDIA GeForce RTX 4090"
    echo "Built on: 2019-01-01 00:00:00"
    traceback "$no_module"
  } >"logs/module-$n.log"
  touch -d "2024-06-0$n 12:00:00 UTC" "logs/module-$n.log"
done
for n in 1 2 3; do traceback "RuntimeError: shard $n of /data/run$n/corpus has no index" >"logs/shard-$n.log"; done
echo "2025-01-01T01:30:00+02:00 INFO start" | cat - <(traceback "RuntimeError: the sampler is upset") >logs/sampler.log
echo "epoch 1 done" >logs/fine.log

triage logs
expect "totals" '.schema == 1 and .totals == {reports: 28, failures: 27, unrecognized: 4, no_failure: 1, causes: 2,
  fingerprints: 5, unreadable: 0}'
expect "causes, then fingerprints, come largest first" '[.causes[] | [.count, [.fingerprints[].count]]] ==
  [[14, [10, 4]], [9, [9]], [4, [3, 1]]] and .causes[2].id == "unrecognized"'
expect "first and last seen come from the logs" '.causes[0] | .first_seen == "2025-03-10T08:00:00Z" and
  .last_seen == "2025-03-23T08:00:00Z" and .fingerprints[1].first_seen == "2025-03-20T08:00:00Z"'
expect "a build date is not the crash's, so the file's time stands in" \
  'report("logs/module-3.log") | .date == "2024-06-03T12:00:00Z" and .date_source == "file"'
expect "a zone is honoured" 'report("logs/sampler.log") | .date == "2024-12-31T23:30:00Z" and .date_source == "log"'
expect "versions and GPUs are counted" '.causes[0].setup | .gpu == [{value: "RTX 4090", count: 14}] and
  .cudnn == [{value: "9.1.0", count: 7}, {value: "9.1.1", count: 7}]'
expect "only what sets a group apart is pointed out" \
  '[.causes[0].in_common[] | select(.fact != "framework") | .text] == ["all 14 have cuDNN 9.1, against none of 9 others"]'
expect "a fingerprint shows what went into it" 'cause("unrecognized").fingerprints[0] |
  .made_from == {message: "RuntimeError: shard 0 of corpus has no index", frames: ["main"]} and (.links | length) == 3'
checkfail --no-probe --format json logs/oom-21.log >one.json
expect "it agrees with the diagnosis of one log" "report(\"logs/oom-21.log\") | [.cause, .confidence, .fingerprint, .line] ==
  $(jq -c '[.causes[0].id, .causes[0].confidence, .fingerprint, .origin.line]' one.json)"

triage logs/shard-* logs/sampler.log
expect "files that were all written at once do not date their crashes" '.file_dates_used == false and
  .causes[0].last_seen == "2024-12-31T23:30:00Z"'

triage logs/oom-1[01].log logs/module-[12].log
expect "two reports are too few to show a pattern" '[.causes[].in_common[]] == []'
for n in {1..6}; do traceback "$oom" >"logs/oom-silent-$n.log"; done
triage logs
expect "reports that do not say are not claimed" 'any(.causes[0].in_common[]; .text | startswith("all 14 that state it have cuDNN 9.1"))'

mkdir stops hosts
for function in forward backward load_batch; do traceback KeyboardInterrupt $function >stops/$function.log; done
for node in della-l07g3 ada-east; do
  echo "slurmstepd: error: *** JOB 7 ON $node CANCELLED AT 2025-03-01T10:00:12 DUE TO TIME LIMIT ***" >stops/late-$node.log
  echo "srun: error: Node failure on $node" >stops/lost-$node.log
done
echo "slurmstepd: error: *** JOB 7 ON ada-east CANCELLED AT 2025-03-01T10:00:12 DUE TO PREEMPTION ***" >stops/preempted.log
triage stops
expect "what is one event is one group, and keeps its fingerprints" '.totals.fingerprints == 8 and
  ([.causes[].events[].count] | sort) == [1, 2, 2, 3] and all(.causes[].fingerprints[]; .event)'
checkfail triage stops >out
check "the text shows it once" test "$(grep -c '^ *3  KeyboardInterrupt' out)" = 1 -a "$(grep -c '(3 fingerprints)' out)" = 1

echo "[multiproc_executor.py:492] $oom" >hosts/source.log
echo "node2vec.py: $oom" >hosts/script.log
for name in ... '<host>' gpu7.lab.example.py; do
  echo "slurmstepd: error: *** JOB 7 ON $name CANCELLED AT 2025-03-01T10:00:12 DUE TO TIME LIMIT ***" >"hosts/on $name.log"
done
echo "[gpu07:4921] $oom" >hosts/mpi.log
triage hosts
expect "source files and placeholders are no hosts" \
  '.totals.failures == 6 and ([.reports[].setup.host // empty] | sort) == ["gpu07", "gpu7.lab.example.py"]'

check "--exit-code gives 1 for a failure" ends_with 1 triage --exit-code logs
check "a line for each cause has its count and id" grep -Eq "^ +20  $(jq -r '.causes[0].id' one.json) " out
check "the table points out what is common" has "all 14 that state it have cuDNN 9.1"
check "it says how to draft a rule" grep -Eq 'checkfail rules draft( logs/shard-..log){3}' out
check "--exit-code gives 0 without one" ends_with 0 triage --exit-code logs/fine.log
check "no path is an error" ends_with 2 triage
check "probes are refused" ends_with 2 triage --probe logs
