#!/usr/bin/env bash
# The build's check of how a program is linked refuses each fault, on small programs made here: linking.sh CMAKE
set -euo pipefail

cmake=$1
check=$(realpath "$(dirname "$0")/../../../cmake/check_linking.cmake")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
gcc -x c -c -o main.o - <<'END'
#include <sys/random.h>
int own_function(void) { return 0; }
int main(int count, char** words) { return getrandom(words, 0, 0); } /* New in glibc 2.25. */
END

# check_linking FAULT KIND GLIBC FLAG... An empty FAULT means that it is accepted.
check_linking() {
  local said status=0
  gcc main.o -o program "${@:4}"
  said=$("$cmake" -DREADELF=readelf -DPROGRAM=program -DKIND="$2" -DGLIBC="$3" -P "$check" 2>&1) || status=$?
  if [[ -z $1 && $status == 0 ]] || [[ -n $1 && $status != 0 && $said == *"$1"* ]]; then
    echo "ok: $2 ${*:4}: ${1:-accepted}"
  else
    echo "FAILED: $2 ${*:4}: wanted '$1', got status $status: $said"
    exit 1
  fi
}

check_linking "" probe 99.0
check_linking "needs GLIBC_2.25, which glibc 2.17 lacks" probe 2.17
check_linking "needs libstdc++.so.6" probe "" -Wl,--no-as-needed -lstdc++
check_linking "has a search path (RPATH)" probe "" -Wl,--disable-new-dtags,-rpath,/opt
check_linking "has a search path (RUNPATH)" probe "" -Wl,--enable-new-dtags,-rpath,/opt
check_linking "exports own_function" probe "" -Wl,--export-dynamic-symbol=own_function
check_linking "" static 2.17 -static
check_linking "is not static" static ""
check_linking "" dynamic "" -Wl,--disable-new-dtags,-rpath,/opt
check_linking "lets LD_LIBRARY_PATH choose" dynamic "" -Wl,--enable-new-dtags,-rpath,/opt
check_linking "lets LD_LIBRARY_PATH choose" dynamic ""
