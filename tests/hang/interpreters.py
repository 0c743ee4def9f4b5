"""Compares the stacks that checkfail reads with py-spy's and with the program's own: interpreters.py PYTHON..."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Names of each width, generators, a constructor, a long call, and a thread that never stops moving.
PROGRAM = """
import json, sys, threading, time, traceback
def größe(): yield 等待()
def 等待(): 𠀀()
def 𠀀():
    time.sleep(
        600
    )
class Model:
    def __init__(self):
        for _ in range(1000): sum([0])
        list(x for x in größe())
def even(n): return n == 0 or odd(n - 1)
def odd(n): return n != 0 and even(n - 1)
def churn():
    while True: even(8)
def tell():
    time.sleep(0.5)
    stacks = [traceback.extract_stack(sys._current_frames()[t.ident]) for t in (threading.main_thread(), other)]
    print(json.dumps([[[f.name, f.filename, f.lineno] for f in reversed(s)] for s in stacks]), flush=True)
    churn()
other = threading.Thread(target=Model)
other.start()
threading.Thread(target=tell).start()
Model()
"""


def is_possible(stack):
    names = [frame[0] for frame in stack if frame[0] in ("even", "odd")]
    return names[::-1] == (["even", "odd"] * 5)[: len(names)]


def compare(python, script):
    job = subprocess.Popen([python, script], stdout=subprocess.PIPE)
    try:
        truth = json.loads(job.stdout.readline())
        time.sleep(0.2)
        lines = subprocess.check_output([os.environ["CHECKFAIL"], "--pid", str(job.pid), "--format", "jsonl"])
        spy = subprocess.run(["py-spy", "dump", "--json", "-p", str(job.pid)], check=False, capture_output=True)
    finally:
        job.kill()
    samples = [
        [[[f["function"], f["file"], f["line"]] for f in thread["frames"]] for thread in json.loads(line)["threads"]]
        for line in lines.splitlines()
    ]
    right = all(stacks[:2] == truth and is_possible(stacks[2]) for stacks in samples)
    if spy.returncode != 0:
        return right, "py-spy cannot read it"
    theirs = [
        [[f["name"].rpartition(".")[2], f["filename"], f["line"]] for f in t["frames"]] for t in json.loads(spy.stdout)
    ]
    return right, "py-spy agrees" if all(stack in theirs for stack in truth) else "py-spy differs from the program"


with tempfile.TemporaryDirectory() as folder:
    Path(folder, "données.py").write_text(PROGRAM)
    results = []
    for python in sys.argv[1:]:
        results.append(compare(python, f"{folder}/données.py"))
        version = subprocess.check_output([python, "-VV"], text=True).split("|")[0].split("(")[0]
        print(f"{'ok' if results[-1][0] else 'WRONG':6}{version:42}{results[-1][1]}", flush=True)
sys.exit(not all(right for right, _ in results))
