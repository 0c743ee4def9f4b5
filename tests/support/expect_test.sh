#!/usr/bin/env bash
# The shell tests' assertion fails where it should.
set -euo pipefail

# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/expect.sh"
report_file=$(mktemp)
trap 'rm "$report_file"' EXIT

refuses() {
  printf '%s' "$2" >"$report_file"
  if (expect "$1" "$3") >/dev/null 2>&1; then echo "FAILED: it accepts $1" && exit 1; fi
  echo "ok: it refuses $1"
}

refuses "empty output" '' '.outcome != "diagnosed"'
refuses "output that is not JSON" 'Segmentation fault' 'true'
refuses "a condition that gives no value" '{"causes": []}' 'cause("a").confidence != "confirmed"'
refuses "a false value before a true one" '[false, true]' '.[]'
echo '{"causes": [{"id": "a"}]}' >"$report_file"
expect "it accepts what holds" 'cause("a").id == "a"'
