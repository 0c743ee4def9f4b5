"""What it costs to sample 64 processes that have imported torch, beside py-spy; and to watch a silent job."""

import json
import os
import resource
import signal
import subprocess
import sys
import time

CHECKFAIL = os.environ["CHECKFAIL"]
FORKS = """
import os, time, torch
for _ in range(63):
    if os.fork() == 0: break
os.write(1, b"%d\\n" % os.getpid())
time.sleep(600)
"""


def cpu_of(commands):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    start = time.monotonic()
    outputs = [subprocess.check_output(command) for command in commands]
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.monotonic() - start, outputs


def ticks_of_checkfail():
    pids = subprocess.check_output(["pgrep", "-f", f"^{CHECKFAIL} run"], text=True).split()
    total = 0
    for pid in pids:
        with open(f"/proc/{pid}/stat") as file:
            total += sum(map(int, file.read().rpartition(")")[2].split()[11:15]))
    return total


job = subprocess.Popen([sys.executable, "-c", FORKS], stdout=subprocess.PIPE, text=True, start_new_session=True)
try:
    pids = [job.stdout.readline().strip() for _ in range(64)]
    ours, wall, outputs = cpu_of([[CHECKFAIL, "--pid", str(job.pid), "--format", "json"]])
    assert json.loads(outputs[0])["origin"]["kind"] == "stall"
    theirs = cpu_of([["py-spy", "dump", "--nonblocking", "-p", pid] for pid in pids])[0]
finally:
    os.killpg(job.pid, signal.SIGKILL)
print(f"64 processes, 6 samples each: {wall:.1f} s, of which {ours:.2f} s of CPU")
print(f"one sample costs {ours / 6 / theirs:.2f} of py-spy's")

SILENT = "import time, torch\nprint(flush=True)\nfor _ in range(700): time.sleep(0.1)"
job = subprocess.Popen([CHECKFAIL, "run", "--", sys.executable, "-c", SILENT], stdout=subprocess.PIPE)
job.stdout.readline()
time.sleep(25)
before = ticks_of_checkfail()
time.sleep(40)
print(f"`run` beside a healthy, silent job: {(ticks_of_checkfail() - before) / 40:.2f}% of a core")
job.wait()
