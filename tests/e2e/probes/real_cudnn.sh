#!/usr/bin/env bash
# Confirms a missing cuDNN, and rules it out, with real releases: real_cudnn.sh CHECKFAIL PROGRAM LIBCUDNN_9
set -euo pipefail

# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../../support/expect.sh"
checkfail=$1 program=$2 cudnn9=$3
cache=${XDG_CACHE_HOME:-$HOME/.cache}/checkfail/cudnn-7.6.5
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
report_file=$work/report.json
ulimit -c 0

# CI must not pass by skipping.
skip() {
  echo "skipped: $1"
  [[ ${CI:-} == true ]] && exit 1
  exit 77
}

[[ -f $cudnn9 ]] || skip "no libcudnn.so.9 lies beside the cuDNN headers"
if [[ ! -e $cache/.ready ]]; then
  conda=$(command -v micromamba mamba conda | head -1) || true
  [[ -n $conda ]] || skip "cuDNN 7 comes from conda-forge, and none of micromamba, mamba and conda is on PATH"
  rm -rf "$cache"
  mkdir -p "$(dirname "$cache")"
  "$conda" create --quiet --yes --prefix "$cache" --override-channels --channel conda-forge --no-deps cudnn=7.6.5.32=h01f27c4_1 ||
    skip "cuDNN 7 (272 MB) could not be downloaded from conda-forge"
  touch "$cache/.ready"
fi

with_9=$(dirname "$cudnn9")
export LD_LIBRARY_PATH=$with_9
if "$program" >/dev/null 2>"$work/crash.log"; then skip "this machine has a cuDNN 7 that the loader always finds"; fi

{ "$program" 2>&1 || true; } | "$checkfail" --probe --program "$program" --format json >"$work/report.json"
expect "the failed check is the origin" '.origin.message | contains("could not find cudnnCreate")'
expect "without cuDNN 7 the cause is confirmed" '.causes[0] | .id == "library.cudnn-missing" and .confidence == "confirmed"'
expect "the cuDNN that is there is named" '.causes[0].evidence | join(" ") | contains("libcudnn.so.9 in ")'

export LD_LIBRARY_PATH=$cache/lib:$with_9
"$program" >/dev/null
"$checkfail" --probe --program "$program" --format json <"$work/crash.log" >"$work/report.json"
expect "with cuDNN 7 in reach it is ruled out" '.causes[] | select(.id == "library.cudnn-missing") | .confidence == "ruled-out"'
expect "cuDNN 7 itself gave its version" '.probes[] | select(.id == "cudnn.load") | .observations["cudnn.version"] == "7.6.5"'

LD_LIBRARY_PATH=$with_9 "$checkfail" probe cudnn.load --program "$program" --format json >"$work/report.json"
expect "cuDNN 9 loads with its sub-libraries" \
  '.probes[] | select(.id == "cudnn.load") | .status == "passed" and (.observations["cudnn.part.ops"] | contains("libcudnn_ops.so.9"))'
