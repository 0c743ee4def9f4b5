#!/usr/bin/env bash
# Makes a wheel of the programs that are already built: make_wheel.sh BUILD_DIR PIP OUTPUT_DIR
set -euo pipefail

build=$1 pip=$2 output=$3
checkout=$(realpath "$(dirname "$0")/../../..")
if ! "$pip" install --quiet scikit-build-core; then
  echo "skipped: scikit-build-core, which makes the wheel, could not be downloaded"
  [[ ${CI:-} == true ]] && exit 1
  exit 77
fi
cmake --install "$build" --strip --prefix "$output/stage" >/dev/null
"$pip" wheel --quiet --no-build-isolation --no-deps --wheel-dir "$output" "$checkout" \
  --config-settings cmake.source-dir=packaging/wheel --config-settings cmake.define.STAGE="$output/stage"
