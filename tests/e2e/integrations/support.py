"""What the tests share. They run in the environment that installed_wheel.sh makes."""

import json
import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(os.environ["CHECKOUT"])
BIN = Path(sys.executable).parent
CHECKFAIL = BIN / "checkfail"
TOKEN = "hf_" + "aB3" * 12
CPU_BUILD = "AssertionError: Torch not compiled with CUDA enabled"
# A real error of the system's, whose cause is the environment's.
FILL_DISK = "open('/dev/full', 'wb', buffering=0).write(b'x')"
# And one that a retry can cure.
OUTAGE = "raise RuntimeError('CUDA error: uncorrectable ECC error encountered')"


def run(*command, cwd=None, stdin="", **variables):
    env = {"PATH": "/usr/bin:/bin", "HOME": os.environ["HOME"], "LANG": "C.UTF-8", **variables}
    words = list(map(str, command))
    return subprocess.run(
        words, cwd=cwd, env=env, input=stdin, capture_output=True, text=True, check=False, timeout=600
    )


def report_of(*arguments, **options):
    ran = run(CHECKFAIL, "--no-probe", "--format=json", *arguments, **options)
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


def traceback(error, file="/srv/job/train.py"):
    return f'Traceback (most recent call last):\n  File "{file}", line 2, in <module>\n    step()\n{error}\n'
