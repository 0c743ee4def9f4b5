#!/usr/bin/env bash
# Installs the packages in DIST and uses them, here and on an old glibc: portable.sh DIST SYSROOT LIBCUDNN_9
# SYSROOT is conda-forge's, which holds the loader and libraries of a real glibc 2.28.
set -euo pipefail

dist=$(realpath "$1") sysroot=$(realpath "$2") cudnn=$3
CI=true # A release is not made untested.
# shellcheck source=tests/e2e/packaging/installed.sh
source "$(dirname "$0")/installed.sh"

check_wheel "$dist"/checkfail-*-py3-none-manylinux_2_28_*.whl "$(make_pip)"
check_tarball "$dist"/checkfail-*-linux-*.tar.gz
check_deb "$dist"/checkfail_*.deb
[[ -x $work/venv/bin/checkfail-bot ]] || fail "the wheel lacks the bot"

# A machine that has this glibc, the three other libraries that cuDNN needs, and nothing else: no shell, no Python.
machine=(--ro-bind "$sysroot/lib64" /lib64 --symlink ../lib64 /usr/lib64 --proc /proc --dev /dev --tmpfs /tmp)
for library in libstdc++.so.6 libgcc_s.so.1 libz.so.1; do
  machine+=(--ro-bind "$(realpath "$sysroot/../../lib/$library")" "/opt/lib/$library")
done
system_libraries=:/opt/lib
[[ $(there "" /lib64/libc.so.6) == *"version 2.28"* ]] || fail "the old machine's glibc is not 2.28"
check_installed "wheel on glibc 2.28" "$work/venv/bin"
check_installed "tarball on glibc 2.28" "$work/moved here/bin"

# The static bot must use that machine's hosts and certificates, where RHEL has them, and none of its NSS modules.
cd "$work"
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=tracker.test \
  -addext subjectAltName=DNS:tracker.test -keyout key.pem -out certificate.pem 2>/dev/null
cat key.pem certificate.pem >server.pem
mkdir -p etc/pki/tls/certs
echo "127.0.0.1 tracker.test" >etc/hosts
echo "hosts: myhostname [UNAVAIL=return] files" >etc/nsswitch.conf
exec {requests}< <(exec timeout 300 /usr/bin/python3 "$checkout/tests/e2e/packaging/tls_tracker.py" server.pem)
server=$!
trap 'kill "$server"; rm -rf "$work"' EXIT
read -r -u "$requests" port
export_issues() {
  there "$work/glibc" --share-net --ro-bind "$work/etc" /etc "$work/venv/bin/checkfail-bot" export owner/name \
    --tracker gitea --url "https://tracker.test:$port" --patience 0 2>&1
}
[[ $(export_issues) == *certificate* ]] || fail "the bot does not refuse an unknown certificate"
cp certificate.pem etc/pki/tls/certs/ca-bundle.crt
export_issues || fail "the bot does not reach a tracker over TLS"
read -r -t 60 -u "$requests" path
[[ $path == /api/v1/repos/owner/name* ]] || fail "the bot asked for $path"
echo "ok: on glibc 2.28 the bot finds its tracker, and checks its certificate"

machine=(--proc /proc) system_libraries=""
there "" "$work/moved here/bin/checkfail" --probe --format json crash.log.gz >report.json
expect "with no glibc at all it still diagnoses, and says why the probes are skipped" \
  '.causes[0].id == "build.gpu-arch" and all(.probes[]; .status == "skipped") and (.probes[0].detail | contains("cannot start"))'
