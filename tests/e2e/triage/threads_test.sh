#!/usr/bin/env bash
# The output is the same whatever the number of threads.
# shellcheck source=tests/e2e/triage/common.sh
source "$(dirname "$0")/common.sh"

mkdir -p logs jobs/run/attempt_0/{0,1}
cp "$corpus"/{caffe,torchrun}-*.log logs
printf '\177ELF' >logs/core
cp "$corpus"/pytorch-*.log jobs
traceback "$oom" | tee jobs/run/attempt_0/{0,1}/stderr.log >/dev/null
tar czf jobs.tar.gz jobs
for log in "$corpus"/{tensorflow,onnxruntime,llama}-*.log; do
  jq -Rsc --arg title "${log##*/}" '{title: $title, body: ., createdAt: "2025-01-01T00:00:00Z"}' "$log"
  echo '{"title": broken}'
done >issues.jsonl
reports=$(($(find logs jobs -name '*-*.log' | wc -l) + 1 + $(grep -c createdAt issues.jsonl)))

# The page holds all that any other format does.
checkfail triage --format html --jobs 1 logs jobs.tar.gz issues.jsonl >out
check "every report is counted" has "\"totals\":{\"reports\":$reports,"
for jobs in 2 7; do
  checkfail triage --format html --jobs $jobs logs jobs.tar.gz issues.jsonl >other
  check "$jobs threads give the same" cmp out other
done
checkfail triage --jobs 1 - <issues.jsonl >out
checkfail triage --jobs 4 - <issues.jsonl >other
check "so do threads that share one export" cmp out other
