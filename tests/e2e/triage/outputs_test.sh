#!/usr/bin/env bash
# Every format redacts, and keeps a report's text as text.
# shellcheck source=tests/e2e/triage/common.sh
source "$(dirname "$0")/common.sh"

token=hf_$(printf 'Zq7x%.0s' {1..8})
mkdir logs
{
  echo "loading /home/mallory/data with HF_TOKEN=$token"
  traceback "RuntimeError: mallory@lab.example cannot reach https://mallory:opensesame@hub.example with $token"
} >logs/secret.log
# The cut of a long line falls inside the token.
traceback "RuntimeError: $(printf 'word %.0s' {1..48})$token $(printf 'word %.0s' {1..200})" >logs/long.log
traceback "FileNotFoundError: [Errno 2] No such file or directory: '/home/mallory/data/a.bin'" >"logs/$token.log"
printf '\177ELF' >"logs/$token.bin"
jq -nc --arg token "$token" '{number: 1, title: "KeyError: \($token)", labels: [{name: $token}],
  url: "https://mallory:opensesame@tracker.example/1"}' >logs/issues.jsonl
for format in text markdown json csv html; do
  checkfail triage --format $format logs >out
  check "$format is redacted" test "$(grep -c 'mallory\|opensesame\|Zq7x' out)" = 0
  check "$format keeps the rest" has "cannot reach https://hub.example"
  checkfail triage --format $format --no-redact logs >out
  check "$format with --no-redact is not" has "mallory:opensesame@hub.example"
done

# shellcheck disable=SC2016
jq -nc '["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", "a;=1+1", "0012", "1/2", "say \"hi\",\nthen",
    "\u001b]0;title\u0007\u001b[2J\u202e", "`` @someone | <img src=x> #7"] | to_entries[] |
  {number: (.key + 1), title: .value, body: "cuDNN version: 9.10\n\nRuntimeError: odd \(.value)"}' >hostile.jsonl
checkfail triage --format csv hostile.jsonl >out
check "CSV cells stay text" python3 - <<'PY'
import csv

rows = sorted(csv.DictReader(open("out", newline="", encoding="utf-8")), key=lambda row: int(row["name"][1:]))
assert all(None not in row and None not in row.values() for row in rows), rows
assert [row["title"] for row in rows[:9]] == [
    "'=1+1", "'+SUM(A1)", "'-2+3", "'@cmd", "' =1", "a;'=1+1", "'0012", "'1/2", 'say "hi", then'], rows
assert {row["cudnn"] for row in rows} == {"cuDNN 9.10"}, rows
PY
checkfail triage hostile.jsonl >out
check "a terminal gets no control codes" test "$(grep -c $'\e\\|\a\\|\xe2\x80\xae' out)" = 0
checkfail triage --format markdown hostile.jsonl >out
# shellcheck disable=SC2016
check "Markdown holds log text in code spans" grep -Eq '^- \*\*1\*\* (`+) RuntimeError: odd [^`]*`* ?@someone \| <img src=x> #7 \1$' out

# The pipe stays open until the progress line has been seen.
mkfifo slow
exec 3<>slow
TERM=xterm script -qefc "'$program' triage logs/long.log slow >out" screen </dev/null >/dev/null 3>&- &
for _ in {1..600}; do
  if has "1 report read, at file 2 of 2" screen 2>/dev/null; then break; fi
  sleep 0.2
done
traceback "$oom" >&3
exec 3>&-
wait $!
check "a terminal shows progress" has "1 report read, at file 2 of 2" screen
check "which stays out of the output" test "$(head -c 10 out)" = "2 reports:" -a "$(grep -c 'reports read' out)" = 0
