#!/usr/bin/env bash
# Probes count only where the crash was: evidence_test.sh CHECKFAIL
set -euo pipefail

# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../../support/expect.sh"
checkfail=$(realpath "$1")
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
cd "$work"
unset LD_LIBRARY_PATH PYTHONPATH

# environment NAME CUDA makes a venv whose PyTorch maps a library, and is built for that CUDA or for the CPU (None).
environment() {
  python3 -m venv --without-pip "$1"
  local torch
  torch=$(echo "$work/$1"/lib/python3*/site-packages)/torch
  mkdir -p "$torch/lib"
  g++ -x c++ -shared -o "$torch/lib/libc10.so" /dev/null
  printf "__version__ = '2.5.1'\ncuda = %s\n" "$2" >"$torch/version.py"
  cat >"$torch/__init__.py" <<END
import ctypes
ctypes.CDLL('$torch/lib/libc10.so')
def cuda(): raise AssertionError('Torch not compiled with CUDA enabled')
END
}

run() { "$checkfail" run --format json -- "$@" 2>&1 | sed -n '/^{/,$p' >report.json || true; }
diagnose() { "$checkfail" --format json "$@" >report.json; }

environment gpu "'12.4'"
environment cpu None
echo 'import sys, time, torch; time.sleep(float(sys.argv[1])); torch.cuda()' >train.py
echo 'import subprocess, sys, time, torch; time.sleep(1); subprocess.run(sys.argv[1:], check=True)' >launch.py

run gpu/bin/python launch.py "$work/cpu/bin/python" train.py 2
expect "of two environments, the one that crashed is probed" 'confirmed == ["build.cpu-only"]'
run gpu/bin/python launch.py "$work/cpu/bin/python" train.py 0
expect "and the other never, however short the crash" 'cause("build.cpu-only").confidence != "ruled-out"'

cpu/bin/python train.py 0 2>crash.log || true
for name in cpu gpu; do "$checkfail" probe framework.build --python $name/bin/python --format json >$name.json; done
unsettled='cause("build.cpu-only").confidence == "likely"'
diagnose crash.log --python gpu/bin/python --probe
expect "an environment that the user names does not count against the traceback's files" "$unsettled"
diagnose crash.log --probes gpu.json
expect "nor does its saved report" "$unsettled"
cat crash.log gpu.json | diagnose --no-probe
expect "nor its pasted one" "$unsettled"
diagnose crash.log --probes cpu.json
expect "the right environment's saved report counts" 'confirmed == ["build.cpu-only"]'
cat crash.log cpu.json | diagnose --no-probe
expect "and its pasted one" 'confirmed == ["build.cpu-only"]'

for line in '  File "C:\env\Lib\site-packages\torch\a.py", line 1, in f' 'OS: Ubuntu 14.04' \
  '  File "/no/such/env/lib/python3.10/site-packages/torch/a.py", line 1, in f'; do
  printf '%s\n' "$line" "AssertionError: Torch not compiled with CUDA enabled" |
    cat - cpu.json | diagnose --no-probe
  expect "a log from elsewhere is not settled: $line" 'confirmed == []'
done
echo 'node-2001:70:90 [0] misc/shmutils.cc:72 NCCL WARN Error: failed to extend /dev/shm/nccl-aB3dE1 to 9637892 bytes' | diagnose
expect "nor is one from another host probed" '.probes != [] and all(.probes[]; .detail | contains("the host node-2001"))'

cat >remote.log <<'END'
Traceback (most recent call last):
  File "/remote/job/train.py", line 3, in <module>
RuntimeError: Found no NVIDIA driver on your system. Please check that you have an NVIDIA GPU and installed a driver
END
echo 'import sys, time; time.sleep(1); print(open("remote.log").read()); sys.exit(1)' >client.py
run python3 client.py
expect "a client that prints a remote job's log confirms nothing" '.causes[0].id == "driver.missing" and confirmed == []'
g++ -x c++ -o client - <<<'#include <cstdlib>
int main() { return std::system("sleep 1; cat remote.log") + 1; }'
run ./client
expect "nor does a compiled one" '.causes[0].id == "driver.missing" and confirmed == []'
