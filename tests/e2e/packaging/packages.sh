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
"$checkout/tests/e2e/packaging/make_wheel.sh" "$build" "$pip" "$work/packages"
check_wheel "$work"/packages/*.whl "$pip"
