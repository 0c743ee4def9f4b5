#!/usr/bin/env bash
# --via through a real sshd on loopback, with keys, a port and a home of its own: ssh_test.sh CHECKFAIL BUILD_DIR
set -euo pipefail

# shellcheck source=tests/e2e/slurm/assertions.sh
source "$(dirname "$0")/../slurm/assertions.sh"
PATH=$(realpath "$(dirname "$1")"):$PATH:/usr/sbin
build=$(realpath "$2")
if ! sshd=$(command -v sshd); then
  echo "skipped: sshd is not installed"
  [[ ${CI:-} == true ]] && exit 1
  exit 77
fi
work=$(realpath "$(mktemp -d)")
server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$work"' EXIT
cd "$work"

mkdir home tmp
for key in host user stranger; do ssh-keygen -q -t ed25519 -N '' -f "$key.key"; done
: >banner
cat >sshd.conf <<CONF
ListenAddress 127.0.0.1
HostKey $work/host.key
AuthorizedKeysFile $work/user.key.pub
AuthenticationMethods publickey
StrictModes no
PermitUserRC no
DisableForwarding yes
PidFile none
Banner $work/banner
SetEnv HOME=$work/home TMPDIR=$work/tmp PATH=/usr/bin:/bin LD_LIBRARY_PATH=$build/tests/mocks
ForceCommand exec sh -c '. $work/profile && exec sh -c "\$SSH_ORIGINAL_COMMAND"'
CONF
((EUID != 0)) || mkdir -p /run/sshd # Run by root, sshd confines itself there.

# Another program can take the port first, and sshd then ends.
for _ in 1 2 3; do
  port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
  : >sshd.log
  "$sshd" -D -f "$work/sshd.conf" -p "$port" -E "$work/sshd.log" &
  server=$!
  while kill -0 "$server" 2>/dev/null && ! grep -q 'Server listening' sshd.log; do sleep 0.1; done
  grep -q 'Server listening' sshd.log && break
  server=
done
[[ -n $server ]] || fail "sshd did not start" sshd.log
echo "[127.0.0.1]:$port $(<host.key.pub)" >known_hosts
cat >'ssh config' <<CONF
HostName 127.0.0.1
Port $port
UserKnownHostsFile $work/known_hosts
GlobalKnownHostsFile /dev/null
KexAlgorithms curve25519-sha256
IdentitiesOnly yes
IdentityAgent none
BatchMode yes
CONF
via="ssh -F 'ssh config' -i user.key node"

# profile LINE... is what runs at each login.
profile() { printf '%s\n' : "$@" >profile; }
probe() { checkfail probe --format json --via "$via" "$@" >report.json; }

echo "# a remote without checkfail"
profile 'export MOCK_DRIVER=535.54.03'
probe driver
expect "the probe runs in the remote's environment" 'says("driver"; "^passed.*535.54.03")'
[[ -z $(find tmp home -mindepth 1) ]] || fail "a file was left on the remote" <(find tmp home)

echo "# quoting"
odd=$work/$'it\'s "a" $(touch expanded) `b` \\ *;'
mkdir "$odd"
printf '#!/bin/sh\ntouch %s/ran\nexec /usr/bin/python3 "$@"\n' "$work" >"$odd/python"
chmod +x "$odd/python"
probe packages --python "$odd/python"
expect "a path with the shell's special characters arrives" 'says("packages"; "^(passed|failed)")'
[[ -e ran ]] || fail "another interpreter was run" report.json

echo "# a banner and a noisy profile"
printf 'Authorized use only.%.0s\n' {1..30} >banner
noise=('echo "=== Welcome ==="' 'echo "module: loaded cuda" >&2' "echo '{\"status\": \"passed\"}'" 'printf "quota: 3%%"')
profile "${noise[@]}"
probe driver
expect "they do not hide the result" 'says("driver"; "^passed.*550.54.14")'
profile "${noise[@]}" 'export MOCK=abort:cuLaunchKernel'
probe cuda
expect "a crash is told with its signal, and without them" \
  'says("cuda"; "^crashed: died of signal 6 .* in cuLaunchKernel") and (says("cuda"; "Authorized|module") | not)'
profile 'export MOCK=hang'
probe driver --probe-timeout 5
expect "a hang is still a finding" 'says("driver"; "hung in cuInit")'

echo "# a dropped connection"
profile "echo \$PPID >$work/session"
# shellcheck disable=SC2016  # The script expands it.
printf '#!/bin/sh\nkill -KILL "$(cat %s/session)"\nsleep 2\n' "$work" >drops
chmod +x drops
probe packages --python "$work/drops"
expect "is no crash of the probe" 'says("packages"; "^skipped: the connection .* was lost") and .causes == []'
profile "[ ! -e $work/seen ] || exec cat >/dev/null" "touch $work/seen"
probe driver
expect "nor is a later login that fails" 'says("driver"; "^skipped: the connection .* was lost")'
rm seen
profile "while [ -e $work/seen ]; do sleep 1; done" "touch $work/seen"
probe driver --probe-timeout 2
expect "and one that stalls is no hang of the driver" 'says("driver"; "^skipped") and .causes == []'

echo "# a refused connection"
refuses "Permission denied (publickey)" probe driver --via "${via/user.key/stranger.key}"
kill "$server"
wait "$server" || true
server=
refuses "Connection refused" probe driver --via "$via"
