#!/usr/bin/env bash
# People store fingerprints, so these must never change. Each is FNV-1a of the text beside it.
# shellcheck source=tests/e2e/triage/common.sh
source "$(dirname "$0")/common.sh"

# pin FINGERPRINT HASHED MESSAGE...
pin() {
  for message in "${@:3}"; do echo "$message" >"$(mktemp XXXXXX.log)"; done
  jq -n --arg fingerprint "$1" --arg hashed "$2" --argjson count $(($# - 2)) '[$fingerprint, $hashed, $count]' >>wanted
}

pin 1-6b078289556e83c8 "RuntimeError: mat1 and mat2 shapes cannot be multiplied (0 and 0)" \
  "RuntimeError: mat1 and mat2 shapes cannot be multiplied "{"(4x11 and 12x10)","(50x57 and 150x10)"}
pin 1-1d98b5ca51ae68f2 "RuntimeError: shape '[0]' is invalid for input of size 0" \
  "RuntimeError: shape '"{"[5]","[-1, 10, 10]"}"' is invalid for input of size 36"
pin 1-a60b6af7b3533372 "OSError: cannot read 'shard_0.bin'" \
  "OSError: cannot read '"{/a/shard_4,"/My Models/first try/shard_50",/données/实验/shard_9,'C:\Program Files (x86)\x\shard_1'}".bin'"
pin 1-769ff0a6274409c6 "OSError: run 0 ended at 0 with 0 left" \
  "OSError: run f8f7c672-1234-4cf7-9a56-0d93b584ab60 ended at 2025-01-02T03:04:05.6 with 1.5 PiB left" \
  "OSError: run 0ae543b1-ab60-4a56-a368-123456789012 ended at 2026-11-12T13:14:15 with 512 bytes left"
pin 1-ca6bc8d9bd69fcce "ValueError: found invalid values: tensor" "ValueError: found invalid values: tensor("{"[nan])","[[nan, 1.],"}
pin 1-83670e927b255d85 "RuntimeError: launch 0 failed with error code_2" "RuntimeError: launch "{1,77}" failed with error code 2"
pin 1-5bb815f27df5d936 "RuntimeError: launch 0 failed with error code_700" "RuntimeError: launch 1 failed with error code 700"
pin 1-c6d300f4c47ce916 "OSError: cudart64_101.dll is absent" "OSError: cudart64_101.dll is absent"

triage ./*.log
expect "fingerprints keep what tells crashes apart, and nothing else" \
  "[.causes[].fingerprints[] | [.fingerprint, .made_from.message, .count]] | sort == $(jq -sc sort wanted)"
