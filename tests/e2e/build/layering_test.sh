#!/usr/bin/env bash
# The build refuses an include that the layering forbids, and the bot starts no process: layering_test.sh CMAKE BIN_DIR
set -euo pipefail

check=$(realpath "$(dirname "$0")/../../../cmake/check_layering.cmake")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

accepts() {
  printf '#include <string>\n#include "%s"\n' "$1" >file.cpp
  "$cmake" -DFILES=file.cpp '-DALLOWED=text/strings.h;model/event.h' -P "$check" 2>/dev/null
}
cmake=$1
accepts model/event.h
for header in job/tee.h ../job/tee.h; do
  if accepts $header; then echo "FAILED: $header is accepted" && exit 1; fi
done

[[ -e $2/checkfail-bot ]] || exit 0
nm --demangle --defined-only "$2/checkfail-bot" >symbols
grep -q 'checkfail::diagnose' symbols
if grep -E 'checkfail::(run_child|run_probe|supervise)[[(]' symbols; then echo "FAILED: the bot can start processes" && exit 1; fi
