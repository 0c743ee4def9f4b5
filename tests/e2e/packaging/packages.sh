#!/usr/bin/env bash
# Packs the programs that are already built, installs each package and uses it: packages.sh BUILD_DIR LIBCUDNN_9
set -euo pipefail

build=$1 cudnn=$2
# shellcheck source=tests/e2e/packaging/installed.sh
source "$(dirname "$0")/installed.sh"
command -v dpkg-shlibdeps file >/dev/null || skip "a .deb needs dpkg-dev and file"

cpack --config "$build/CPackConfig.cmake" -B "$work/packages" >"$work/cpack.log" || { cat "$work/cpack.log" && fail cpack; }
check_tarball "$work"/packages/*.tar.gz
check_deb "$work"/packages/*.deb

pip=$(make_pip)
"$pip" install --quiet scikit-build-core || skip "scikit-build-core, which makes the wheel, could not be downloaded"
cmake --install "$build" --strip --prefix "$work/stage" >/dev/null
"$pip" wheel --quiet --no-build-isolation --no-deps --wheel-dir "$work/packages" "$checkout" \
  --config-settings cmake.source-dir=packaging/wheel --config-settings cmake.define.STAGE="$work/stage"
check_wheel "$work"/packages/*.whl "$pip"
