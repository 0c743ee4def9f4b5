#!/usr/bin/env bash
# A drafted signature, once given a cause, passes `rules check` and diagnoses its group.
# shellcheck source=tests/e2e/triage/common.sh
source "$(dirname "$0")/common.sh"

token=hf_$(printf 'Zq7x%.0s' {1..8})
mkdir logs later native rules
# crashes FOLDER NUMBER NAME
crashes() {
  traceback "RuntimeError: shard $2 of '/home/mallory/run$2/$3' has no index (read $2.5 MiB at 0x7f$2)" >"$1/shard-$2.log"
  traceback "RuntimeError: the router lost its expert '$3' on slots [$2, 3] for good" >"$1/router-$2.log"
  echo "F0102 03:04:05.678901 4$2 tiler.cpp:6$2] Check failed: tiles_ * 2 < limit() ($2 vs. 4) Tiling went astray" >"$1/tiler-$2.log"
  traceback "RuntimeError: the vault refuses $token$2 (it's '''sealed''') \\o/ 倉庫" >"$1/vault-$2.log"
  printf '%s\n' "Fatal Python error: Segmentation fault" "" "Current thread 0x00007f$2 (most recent call first):" \
    "  File \"/srv/$3/codec.py\", line $2 in unpack_tiles" "  File \"/srv/train.py\", line 3 in <module>" >"native/codec-$2.log"
}
crashes logs 1 alpha
crashes logs 22 beta
crashes later 333 gamma
traceback "RuntimeError: shard 5 of '/data/x' has no rows (read 1 MiB at 0x7f)" >other.log
traceback "$oom" >logs/known.log

check "rules draft runs" ends_with 0 rules draft logs
check "it says what it left out" has "logs/known.log: a rule already recognizes" err
check "each kind of error is one signature" test "$(grep -c '^\[\[signature\]\]' out)" = 4
check "its examples are redacted" test "$(grep -c 'mallory\|Zq7x' out)" = 0
cp out rules/draft.toml
check "without a cause it does not pass" ends_with 2 rules check rules
check "and the gap is pointed at" has 'causes = ["TODO"]' err

check "an error that only a catch-all knows is drafted too" ends_with 0 rules draft native/codec-{1,22}.log
check "by its frame, where it has no words" has "frame = '^unpack_tiles"
cp out rules/native.toml
sed -i 's/\["TODO"\]/["data.invalid"]/' rules/*.toml
check "with a cause it passes" ends_with 0 rules check rules
triage --rules rules logs later native other.log
expect "it diagnoses the group, and later crashes like it" 'cause("data.invalid").count == 15'
expect "but not another error" 'report("other.log").cause == "unrecognized"'

mkdir .checkfail
checkfail rules draft logs/shard-*.log >.checkfail/draft.toml
check "a draft can be written straight into the project's rules" has '[[signature]]' .checkfail/draft.toml
check "the causes can be listed while it is unfinished" ends_with 0 rules list
check "with a note of where it is" grep -Eq 'draft.toml:[0-9]+:[0-9]+: this draft is not used yet' err
triage logs/shard-1.log logs/known.log
expect "it diagnoses nothing, and the other rules work" '.totals.unrecognized == 1 and .totals.causes == 1'
sed -i 's/\["TODO"\]/["no.such-cause"]/' .checkfail/draft.toml
check "a wrong cause is an error" ends_with 2 rules list
check "that still shows the causes to choose from" has data.invalid
rm -r .checkfail

check "a known error leaves nothing to draft" ends_with 2 rules draft logs/known.log
check "and it says so" has "nothing to draft" err
traceback "SyntaxError: invalid syntax" >syntax.log
check "a draft that would take another rule's example is withheld" ends_with 2 rules draft syntax.log
check "no log is an error" ends_with 2 rules draft
