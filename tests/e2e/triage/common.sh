#!/usr/bin/env bash
# What the triage tests share. Each is run as NAME_test.sh CHECKFAIL, and works in a folder of its own.
set -euo pipefail

# shellcheck source=tests/support/expect.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../support/expect.sh"
report_file=out

program=$(realpath "$1")
corpus=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../../corpus")
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
cd "$work"
unset CHECKFAIL_RULES
mkdir tmp
export TMPDIR=$work/tmp corpus

checkfail() {
  "$program" "$@"
}

# triage ARGUMENT... leaves its JSON in the file `out`.
triage() {
  checkfail triage --format json "$@" >out
}

# check WHAT COMMAND...
check() {
  "${@:2}" >/dev/null && echo "ok: $1" && return
  echo "FAILED: $1"
  head -c 20000 out err 2>/dev/null || true
  exit 1
}

has() {
  grep -qF -- "$1" "${2:-out}"
}

lacks() {
  ! has "$@"
}

# ends_with STATUS ARGUMENT... runs checkfail into the files `out` and `err`.
ends_with() {
  local status=0
  checkfail "${@:2}" >out 2>err || status=$?
  ((status == $1))
}

# traceback MESSAGE [FUNCTION]
traceback() {
  printf 'Traceback (most recent call last):\n  File "/srv/job/train.py", line 9, in %s\n    run()\n%s\n' "${2:-main}" "$1"
}

export oom='RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB'
export no_module="ModuleNotFoundError: No module named 'einops'"
