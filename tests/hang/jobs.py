"""Real torchrun jobs on gloo: does checkfail name the rank, the line and the cause, and leave healthy jobs alone?"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

CHECKFAIL = os.environ["CHECKFAIL"]
TRAIN = Path(__file__).with_name("train.py")
RANKS = 3
HANGS = {
    "sleep": "dist.straggler",
    "skip": "dist.desync",
    "different": "dist.desync",
    "early": "dist.desync",
    "loader": "hang.deadlock",
    "stop": "hang.blocked",
    "gil": "dist.straggler",
    "gil-thread": "dist.straggler",
    "read": "hang.blocked",
    "spin": "dist.straggler",
    "ddp": "dist.straggler",
}
HEALTHY = ["checkpoint", "compile", "server", "slow-loader", "traffic"]
os.environ |= {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}


def start(wrapper, *arguments):
    launcher = ["torchrun", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    command = [*wrapper, *launcher, f"--nproc-per-node={RANKS}", TRAIN, *arguments]
    job = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    for _ in range(RANKS):
        assert job.stdout.readline(), job.stderr.read()
    time.sleep(1)
    return job


def look_at(job):
    return json.loads(subprocess.check_output([CHECKFAIL, "--pid", str(job.pid), "--format", "json"]))


def is_right(report, case):
    lines = TRAIN.read_text().splitlines()
    marked = [("stall", 1, n) for n, text in enumerate(lines, 1) if case in text.partition("# at: ")[2].split()]
    origin = report["origin"] or {}
    found = (origin.get("kind"), origin.get("rank"), (origin.get("user_frame") or {}).get("line"))
    cause = report["causes"][0] if report["causes"] else {}
    return found in marked and (cause.get("id"), cause.get("confidence")) == (HANGS[case], "confirmed")


def hung(case):
    job = start([], case)
    report = look_at(job)
    subprocess.run(["pkill", "-KILL", "-f", str(TRAIN)], check=False)
    job.communicate()
    return is_right(report, case), report["headline"]


def healthy(case):
    job = start([CHECKFAIL, "run", "--stall", "4", "--stall-kill", "--"], case)
    report = look_at(job)
    errors = job.communicate()[1]
    unharmed = job.returncode == 0 and "cause" not in errors
    return report["outcome"] == "no-failure" and unharmed, report["headline"] if unharmed else errors[-3000:]


def under_run(how):
    flags = ["--stall", "4", "--stall-kill"] if how == "--stall-kill" else []
    job = start([CHECKFAIL, "run", "--format", "json", *flags, "--"], "loader", "10" if how == "timeout" else "600")
    if how == "SIGTERM":
        time.sleep(5)
        job.send_signal(signal.SIGTERM)
    errors = job.communicate()[1]
    report = json.JSONDecoder().raw_decode(errors[errors.rindex('{\n  "schema"') :])[0]
    return is_right(report, "loader") and job.returncode != 0, report["headline"]


def main():
    cases = [(hung, case) for case in HANGS] + [(healthy, case) for case in HEALTHY]
    cases += [(under_run, how) for how in ("timeout", "SIGTERM", "--stall-kill")]
    wrong = 0
    for check, case in cases:
        if sys.argv[1:] and case not in sys.argv[1:]:
            continue
        right, headline = check(case)
        wrong += not right
        print(f"{'ok' if right else 'WRONG':6}{check.__name__:10}{case:13}{headline}", flush=True)
    sys.exit(wrong > 0)


main()
