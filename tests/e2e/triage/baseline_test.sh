#!/usr/bin/env bash
# --baseline and --since.
# shellcheck source=tests/e2e/triage/common.sh
source "$(dirname "$0")/common.sh"

dated() { echo "$1 08:00:00,123 INFO start" && traceback "${@:2}"; }
mkdir monday tuesday
dated 2025-03-03 "$oom" >monday/oom.log
dated 2025-03-03 "$no_module" >monday/module.log
dated 2025-03-03 KeyboardInterrupt forward >monday/stop.log
for n in 1 2; do
  for function in main load save; do dated 2025-03-04 "$oom" $function | tee "monday/$function-$n.log" >"tuesday/$function-$n.log"; done
done
dated 2025-03-04 KeyboardInterrupt backward >tuesday/stop.log
checkfail triage --format json monday >old.json
expect "without a baseline there is no status" '.baseline == null and all(.causes[].fingerprints[]; .status == null)' old.json
check "known crashes do not fail a nightly job" ends_with 0 triage --baseline old.json --exit-code tuesday

dated 2025-03-04 "$oom" evaluate >tuesday/fresh.log
check "a new one does" ends_with 1 triage --baseline old.json --exit-code tuesday
check "the text counts them" has "1 new group, 4 known, 1 gone"
triage --baseline old.json tuesday
fresh=$(jq -r '.reports[] | select(.name == "tuesday/fresh.log").fingerprint' out)
expect "each fingerprint has a status" "[.causes[].fingerprints[] | select(.status != \"known\") | [.fingerprint, .status]] ==
  [[\"$fresh\", \"new\"]] and .baseline == {new: 1, known: 4, gone: 1}"
expect "an interruption at another line is known" 'cause("job.signalled").events[0].status == "known"'
expect "what is gone is listed" '.gone | length == 1 and (.[0] | .message == env.no_module and .count == 1 and
  .last_seen == "2025-03-03T08:00:00Z" and (.fingerprint | startswith("1-")))'
for format in text markdown csv html; do
  checkfail triage --format $format --baseline old.json tuesday >out
  check "$format marks the new group, though it is the smallest" grep -Eq "new.*$fresh|$fresh.*new" out
  check "$format lists what is gone" has einops
done
checkfail triage --format csv --baseline old.json tuesday >out
check "CSV's rows fit its header" python3 - <<'PY'
import csv, os

rows = list(csv.DictReader(open("out", newline="")))
assert all(None not in row and None not in row.values() for row in rows), rows
assert [(row["message"], row["fingerprint"][:2]) for row in rows if row["status"] == "gone"] == [(os.environ["no_module"], "1-")]
PY

jq 'del(.causes[].events, .causes[].fingerprints[].event, .baseline, .since) | .causes[].id = "renamed"' old.json | gzip >monday/old.json.gz
triage --baseline monday/old.json.gz monday
expect "an earlier release's baseline works, and is not read as a log" '.baseline == {new: 0, known: 5, gone: 0} and .totals.reports == 9'
rm monday/old.json.gz
jq '.causes[0].fingerprints[0].message = "\u001b[2J <b> @you hf_" + "Zq7x" * 8' old.json >odd.json
echo "epoch 1 done" >fine.log
checkfail triage --baseline odd.json fine.log >out
check "a baseline's text is cleaned too" test "$(grep -c $'\e\\|Zq7x' out)" = 0 -a "$(grep -c '@you' out)" = 1

checkfail --no-probe --format json monday/oom.log >diagnosis.json
head -c 300 old.json >cut.json
jq '.schema = 2' old.json >newer.json
: >empty.json
for case in "absent.json:absent.json" "monday:a directory" "diagnosis.json:not the output" "cut.json:damaged" \
  "newer.json:upgrade checkfail" "empty.json:another file"; do
  check "${case%:*} is no baseline" ends_with 2 triage --baseline "${case%:*}" tuesday
  check "and it says why" has "${case#*:}" err
done

traceback "RuntimeError: the sampler is upset" >monday/recent.log
triage --since 2025-03-04 monday
expect "--since leaves out what is older" '.totals.reports == 7 and (.reports | length) == 7 and .since == "2025-03-04T00:00:00Z"'
triage --since 2025-03-04T09:01+01:00 monday
expect "a time and a zone are honoured" '[.reports[].name] == ["monday/recent.log"]'
touch -d '-40 hours' monday/recent.log
check "an age is too" ends_with 1 triage --exit-code --since 2d monday
check "and an empty period is no failure" ends_with 0 triage --exit-code --since 36h monday
checkfail triage --since 1w - <monday/recent.log >out
check "a report with no date is kept" has "1 undated report kept"
for when in yesterday 7 2025-02-30 2025-13-01 2025-03-04T25:00 2999-01-01 -1d; do
  check "--since $when is refused" ends_with 2 triage --since="$when" monday
done
