#!/usr/bin/env bash
# What counts as one report: files, jobs, archives and issues, whole and damaged.
# shellcheck source=tests/e2e/triage/common.sh
source "$(dirname "$0")/common.sh"

for run in a b; do
  for attempt in 0 1; do
    mkdir -p logs/run_$run/attempt_$attempt/{0,1}
    echo "step 1" | tee logs/run_$run/attempt_$attempt/{0,1}/stdout.log >/dev/null
  done
  traceback "RuntimeError: [gloo/transport/tcp/pair.cc:534] Connection closed by peer [10.0.0.1]:123" >logs/run_$run/attempt_1/0/stderr.log
  traceback "$oom" >logs/run_$run/attempt_1/1/stderr.log
done
for rank in 8 16; do traceback "$no_module" >logs/lora_rank_$rank.log; done
traceback "$no_module" | gzip >logs/packed.log.gz
{ yes "step 1 loss 0.5, and enough other words to make a long line of it" || true; } | head -20000 |
  cat - <(traceback "$oom") >logs/long.log
traceback "$oom" >logs/.hidden.log
triage logs logs/lora_rank_8.log ./logs/
expect "a torchrun folder is one report, and a file given twice is one" \
  '[.reports[].name] == ["logs/long.log", "logs/lora_rank_16.log", "logs/lora_rank_8.log", "logs/packed.log.gz", "logs/run_a", "logs/run_b"]'
expect "a job's origin is found among its ranks" 'report("logs/run_a") | .rank == 1 and .file == "logs/run_a/attempt_1/1/stderr.log"'
expect "a long log is read to its end" 'report("logs/long.log").line == 20004'
summary='[.reports[] | [.name, .file, .line, .rank, .fingerprint]] | sort'
jq -c "$summary" out >from-folder

tar czf all.tar.gz logs
triage all.tar.gz
check "an archive gives the same reports" cmp from-folder <(jq -c "$summary" out | sed 's|all.tar.gz/||g')
checkfail triage --format html - <all.tar.gz >out
check "a long member has its excerpt" has '"excerpt_line":19994'
check "temporary copies are not named" lacks "$TMPDIR"
tar cf climbs.tar --absolute-names --transform 's|^logs|../../../escaped|' logs/run_a
triage climbs.tar
expect "a member's name may lead anywhere" '.totals.failures == 1'
check "and leaves nothing behind" test -z "$(ls -A tmp)" -a ! -e escaped

mkdir mixed
cp logs/lora_rank_8.log mixed/good.log
printf '\177ELF\2\1\1\0' >mixed/core
ln -s nowhere mixed/dangling.log
ln -s .. mixed/loop
mkfifo mixed/pipe
head -c 12 logs/packed.log.gz >mixed/cut.gz
triage mixed absent.log
expect "what cannot be read is listed, and the rest go on" '.totals.reports == 1 and
  ([.unreadable[].input] | unique) == ["absent.log", "mixed/core", "mixed/cut.gz", "mixed/dangling.log"]'
check "nothing readable is an error" ends_with 2 triage absent.log
check "which names the file" has "absent.log: cannot open it" err
(cd mixed && checkfail triage --format json . >result.json)
check "its own output is no report" jq -e '.totals.reports == 1' mixed/result.json

jq -n --arg oom "$(traceback "$oom")" --arg missing "$(traceback "$no_module")" '
  def issue($n): {number: $n, title: "It broke", body: "", state: "OPEN", url: "https://tracker.example/issues/\($n)",
    createdAt: "2025-02-0\($n)T10:00:00Z", author: {login: "reporter"}, labels: [{name: "bug"}], comments: []};
  [issue(1) + {body: "Help:\r\n```\r\n\($oom)\r\n```"},
   issue(2) + {comments: [{author: {login: "other"}, body: $oom}, {author: {login: "reporter"}, body: $missing}]},
   issue(3) + {comments: [{author: {login: "other"}, body: $oom}], author: null, body: null},
   issue(4) + {attachments: [{name: "run.log", text: $oom}], url: "javascript:alert(1)", state: "CLOSED"},
   issue(5) + {title: $missing | split("\n")[-1]}]' >pretty.json
jq -c 'map(to_entries | sort_by(.key) | from_entries)' pretty.json >gh.json
jq -c '.[] | {schema: 1} + .' pretty.json >bot.jsonl
triage gh.json
expect "each issue is a report, of its reporter's text" '[.reports[] | [.name, .file, .line]] ==
  [["#1", "body", 6], ["#2", "comment 2", 4], ["#3", null, null], ["#4", "attachment/run.log", 4], ["#5", "title", 1]]'
expect "with its date, state, labels and link" 'report("#1") | .date == "2025-02-01T10:00:00Z" and .state == "open" and
  .labels == ["bug"] and .url == "https://tracker.example/issues/1"'
expect "only a web address is a link" 'report("#4") | has("url") | not'
mv out from-gh
for form in "cat pretty.json" "cat bot.jsonl" "gzip -c bot.jsonl" "jq .[] gh.json" "sed s/$/\r/ pretty.json" \
  "iconv -t UTF-16 gh.json"; do
  $form | triage -
  check "the same from $form" cmp from-gh out
done
triage gh.json bot.jsonl
expect "an issue in two exports counts once" '[.reports[] | select(.url)] | length == 4'
jq 'map({body})' gh.json | triage -
expect "any subset of fields will do" '.totals.reports == 5 and .reports[0].name == "<stdin>#1" and .totals.failures == 1'
echo '[]' | triage -
expect "an empty export has no reports" '.totals.reports == 0'
jq 'map({number, url})' gh.json >bare.json
check "an export without text is an error" ends_with 2 triage bare.json
check "which says what to export" has "export with --json" err
jq -c '.schema = 2' bot.jsonl >newer.jsonl
check "a newer schema is refused" ends_with 2 triage newer.jsonl
check "clearly" has "has schema 2" err

traceback "$oom" | jq -Rc '{time: "2025-01-01T00:00:00Z", level: "error", title: "job", log: .}' >log.jsonl
triage log.jsonl
expect "a log in JSON lines is one report" '.totals.reports == 1 and .totals.failures == 1'
printf '%s\n' "sending" '{"body": "hello"}' "$oom" | triage -
expect "so is one that prints a request" '.totals.failures == 1 and .totals.unreadable == 0'

{
  sed -n 1p bot.jsonl | cut -c 1-100
  sed -n 2p bot.jsonl
  printf '{"number":9,"title":"deep","body":%s}\n' "$(printf '%50000s' '' | tr ' ' '[')$(printf '%50000s' '' | tr ' ' ']')"
  echo 'rate limit exceeded'
  sed -n 3p bot.jsonl | sed 's/null/nul/'
  sed -n 4p bot.jsonl | sed 's/It broke/It \xff broke/'
} >damaged.jsonl
triage damaged.jsonl
expect "damaged records are listed, and the rest go on" '[.reports[].name] == ["#2", "#4"] and
  [.unreadable[].problem | split(";")[0]] == ["damaged.jsonl:1: record 1 is truncated",
    "damaged.jsonl:3: record 3 is nested more than 64 deep", "damaged.jsonl:4: record 4 is not a JSON object",
    "damaged.jsonl:5: record 5 is not valid JSON"]'
sed 's/"login":"other"/"login":"other/' gh.json | triage -
expect "also in an array on one line" '[.reports[].name] == ["#1", "#3", "#4", "#5"] and .totals.unreadable == 1'
echo "[warning] a new release of gh is available" | cat - gh.json | triage -
expect "and after a stray line" '.totals.reports == 5 and .totals.unreadable == 1'
head -c -40 gh.json | triage -
expect "and in one that is cut short" '.totals.reports == 4 and .totals.unreadable == 1'

ray=runs/session_2026-03-03_10-00-00_123456_77/logs wandb=runs/run-20260303_100000-ab12cd34
mkdir -p $ray $wandb/{files,logs}
echo 'OSError: [Errno 98] Address already in use' | tee $ray/dashboard.log >$wandb/logs/debug-internal.log
traceback "$oom" | tee $ray/worker-1.err >$wandb/files/output.log
triage runs
expect "a run's directory is one report, and the job's error leads" '[.reports[].cause] == ["memory.gpu-exhausted", "memory.gpu-exhausted"]'
