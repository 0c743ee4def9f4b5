# shellcheck shell=bash
# Assertions on the report that a test last saved.

# shellcheck source=tests/support/expect.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../support/expect.sh"

fail() {
  echo "FAILED: $1"
  shift
  tail -n 200 "$@"
  exit 1
}

# says WHAT TEXT [FILE], wherever the lines are wrapped.
says() {
  [[ $(tr -s ' \n' ' ' <"${3:-report.txt}") == *"$2"* ]] || fail "$1" "${3:-report.txt}"
  echo "ok: $1 (${SECONDS}s)"
}

# refuses TEXT ARGUMENT...
refuses() {
  local status=0
  checkfail "${@:2}" >/dev/null 2>report.txt || status=$?
  ((status == 2)) || fail "checkfail ${*:2} ended with $status" report.txt
  says "checkfail ${*:2} is refused" "$1"
}
