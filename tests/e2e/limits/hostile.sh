#!/usr/bin/env bash
# Each input that is made to hurt must give a report or a refusal, in 256 MiB of address space: hostile.sh CHECKFAIL
set -euo pipefail

checkfail=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
crash='KeyError: 3'

# repeat TEXT BYTES: the text over and over, on one line.
repeat() {
  perl -e '($text, $left) = @ARGV; $block = $text x (1e6 / length $text);
    for (; $left > 0; $left -= length $block) { print substr $block, 0, $left }' -- "$1" "$2"
}

# The cap on processor time only turns a hang into a failure.
capped() {
  status=0
  (ulimit -c 0 -v 262144 -t 120 && exec /usr/bin/time -o usage -f '%U s, %M KiB' "$checkfail" "$@") >out 2>err || status=$?
}

verdict() {
  if "${@:2}" >/dev/null; then
    echo "ok: $1 ($(tail -1 usage))"
  else
    echo "FAILED: $1: status $status"
    head -c 2000 out err
    exit 1
  fi
}

# reports NAME CONDITION [ARGUMENT...]
reports() {
  capped --no-probe --format json "${@:3}"
  verdict "$1" jq -se --argjson status "$status" "\$status == 0 and length == 1 and (.[0] | $2)" out
}

refused_with() { ((status == 2)) && [[ ! -s out && $(wc -l <err) == 1 ]] && grep -qF -- "$1" err; }

# refuses NAME REASON [ARGUMENT...]
refuses() {
  capped "${@:3}"
  verdict "$1" refused_with "$2"
}

found=".origin.message == \"$crash\""
reports "a 1 GB line" "$found and .origin.line == 1" < <(repeat 'step 12 done; ' 1000000000 && echo " $crash")
reports "a 1 GB word" '.outcome == "no-failure"' < <(repeat a 1000000000)
reports "a 1 GB message" '.origin.message | length < 9000' < <(printf %s "$crash" && repeat ' ab' 1000000000)
reports "one line of errors" '.origin.count > 1000' < <(repeat 'F0102 03:04:05.678901 42 a.cc:1] Check failed: ok ' 5000000)
reports "one line of prefixes" .outcome < <(repeat '[rank1]: > ' 5000000 && echo "$crash")
reports "one line of a fact's words" "$found" < <(repeat 'cuda name: GPU 0: ' 5000000 && printf '\n%s\n' "$crash")
reports "a million writers" .origin < <(seq 1000000 | sed "s/.*/[rank&]: $crash/")
reports "a million Python frames" "$found and (.origin.frames | length) == 256" < <(
  echo 'Traceback (most recent call last):'
  seq 1000000 | sed 's/.*/  File "a.py", line &, in f&/'
  echo "$crash"
)
glog='F0102 03:04:05.678901 42 a.cc:1] Check failed: ok'
reports "a million native frames" '.origin.frames | length == 256' < <(
  echo "$glog"
  seq 1000000 | sed 's/.*/    @     0x7f0123456789  _ZN1a1bEv&/'
)

# Each level names the one before twice. The second symbol hides them in a pack, which is searched before it is printed.
levels=$(for level in {1..9} {A..Z}; do printf 'S0_IS%s_S%s_E' "$level" "$level"; done)
nested=$(repeat S0_I 140)S1_$(for level in {1..9} {A..Z}; do printf 'S%s_E' "$level"; done)
for symbol in "_Z1f1A1BIS_S_E$levels" "_Z1fDp1CI1BIS_S_E${levels}E" "_Z1f1A1BIS_S_EDp$nested" "_Z1f$(repeat P 1000)i" "_Z1f$(repeat P 200000)i"; do
  reports "the mangled name ${symbol:0:20}..." '.origin.frames | length == 1' <<<"$glog
    @     0x7f0123456789  $symbol"
done

reports "60,000 failed tests" '(.tests | length) == 50000 and (.notes[0] | test("left out 10000"))' < <(
  echo '= FAILURES ='
  seq 60000 | sed 's/.*/___ test_& ___\nE   ValueError: too small/'
)
reports "2,000 different failures" '(.test_groups | length) == 1000' < <(
  echo '= FAILURES ='
  seq 2000 | sed 's/.*/___ test_& ___\nE   assert 0\n\ntest_a.py:&: AssertionError/'
)
refuses "deep XML" "nested too deeply" < <(echo '<testsuite>' && repeat '<a>' 50000000)
refuses "an endless XML attribute" "over 16 MiB" < <(printf '<testsuite name="' && repeat a 300000000)

deep() { printf %s "$1" && repeat '[' 50000000; }
reports "deep JSON in a record" "$found" < <(printf '{"log": "%s", "a": ' "$crash" && repeat '[' 100000 && repeat ']' 100000 && echo '}')
reports "deep JSON in a notebook" '.notes[0] | test("damaged")' < <(deep '{"cells": ')
deep '{"schema": 1, "probes": ' >deep.json
refuses "deep JSON in a probe report" "nested too deeply" --probes deep.json <<<"$crash"
refuses "probe reports that do not fit" "out of memory" --probes <(repeat x 260000000) <<<"$crash"
mkdir rules
{ echo 'format = 1' && printf 'a = ' && repeat '[' 1000000; } >rules/deep.toml
refuses "deep TOML" "deep.toml:2:" --rules rules <<<"$crash"

repeat $'\n' 600000000 | zstd -q >bomb.zst
refuses "a zstd bomb" "times its size" bomb.zst
repeat 'aaaaaaa ' 10000000 | gzip >part.gz
for _ in {1..1000}; do cat part.gz; done | gzip >bomb.gz
refuses "a gzip bomb in gzip" "times its size" bomb.gz
refuses "gzip, ten deep" "archives deep" < <(echo "$crash" | gzip | gzip | gzip | gzip | gzip | gzip | gzip | gzip | gzip | gzip)
refuses "a stream that asks for a 2 GiB window" "damaged" < <(echo "$crash" | zstd -q --long=31)

echo "$crash" >crash.log
for command in "--no-probe crash.log" "--no-probe --format json crash.log" "triage crash.log" "rules list" "--help"; do
  read -ra words <<<"$command"
  status=0
  "$checkfail" "${words[@]}" >/dev/full 2>err || status=$?
  : >out
  verdict "a full disk under $command" refused_with "No space left"
  perl -e 'pipe R, W; close R; open STDOUT, ">&W"; exec @ARGV' -- "$checkfail" "${words[@]}" 2>err
  verdict "a closed pipe under $command" test ! -s err
done
