#!/usr/bin/env python3
"""Times `checkfail triage` on 10,000 and 100,000 reports of 5 KB, made from corpus/, and fails past the limits.

benchmarks/triage.py                       measure build/release/bin/checkfail
benchmarks/triage.py --write DIR --count N   only write the reports, to profile with or look at
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SIZE = 5000
CORES = 2
MAX_MEGABYTES, MAX_GROWTH = 300.0, 12.0

STACKS = [("11.8", "8.7.0", "520.61.05"), ("12.1", "8.9.2", "535.104.05"), ("12.4", "9.1.0", "550.90.07")]
GPUS = ["NVIDIA A100-SXM4-80GB", "NVIDIA H100 80GB HBM3", "NVIDIA GeForce RTX 4090", "NVIDIA L4", "Tesla T4"]
WORDS = ["shard", "index", "vocabulary", "manifest", "sampler", "adapter", "cache", "bucket", "tokenizer", "router"]


def routine_line(chance: random.Random, stamp: str, step: int) -> str:
    """What a training job prints while all is well."""
    loss, kind = chance.uniform(0.1, 4), chance.randrange(10)
    if kind < 6:
        return f"{stamp} INFO train: step {step} loss {loss:.4f} lr {loss / 1e4:.2e} grad_norm {loss * 1.7:.2f}\n"
    if kind < 8:
        done = step % 100
        return f"Epoch {step // 100}: {done:3d}%|{'#' * (done // 10):10}| {done}/100 [00:{done % 60:02d}, {loss:.2f}it/s]\n"
    if kind < 9:
        return f"{stamp} INFO eval: accuracy {1 / (1 + loss):.4f} top5-error {loss / 9:.4f} on {step * 8} samples\n"
    return f"{stamp} INFO checkpoint: saved /scratch/runs/{chance.choice(WORDS)}/step-{step}.pt in {loss:.1f} s\n"


def reports(count: int) -> Iterator[tuple[datetime, str]]:
    """Crashes from the corpus, some far more often than others, each with its own user, set-up, date and output."""
    chance = random.Random(1)
    logs = [path.read_text(errors="replace") for path in sorted((ROOT / "corpus").glob("*.log"))]
    chance.shuffle(logs)
    weights = [1 / (place + 8) for place in range(len(logs))]
    address = re.compile(r"0x7f[0-9a-f]{4}")
    days = re.compile(r"20\d\d-\d\d-\d\d")
    for number in range(count):
        (which,) = chance.choices(range(len(logs)), weights)
        crash = address.sub(f"0x7f{chance.randrange(65536):04x}", logs[which])
        if chance.random() < 0.04:
            crash = (
                'Traceback (most recent call last):\n  File "/home/user/project/train.py", line 88, in <module>\n'
                f"    main()\nRuntimeError: {chance.choice(WORDS)} {number} has no {chance.choice(WORDS[:3])}\n"
            )
        crash = crash.replace("/home/user/project", f"/home/user{number % 997}/{chance.choice(WORDS)}")
        crash = crash.replace("node01", f"node{chance.randrange(64):02d}")
        # One crash in seven belongs to one release, as a regression would.
        cuda, cudnn, driver = STACKS[-1] if which % 7 == 0 else chance.choice(STACKS)
        day = chance.triangular(60, 120, 100) if which % 7 == 0 else chance.uniform(0, 120)
        start = datetime(2025, 1, 6, tzinfo=UTC) + timedelta(days=day)
        crash = days.sub(start.strftime("%Y-%m-%d"), crash)
        setup = f"CUDA runtime version: {cuda}\ncuDNN version: {cudnn}\nNvidia driver version: {driver}\n"
        lines = [f"{setup}GPU models and configuration: GPU 0: {chance.choice(GPUS)}\n"]
        size, step = len(lines[0]) + len(crash), chance.randrange(5000)
        while size < SIZE:
            step += 10
            stamp = (start + timedelta(seconds=len(lines) * 7)).strftime("%Y-%m-%d %H:%M:%S")
            lines.append(routine_line(chance, stamp, step))
            size += len(lines[-1])
        yield start, "".join(lines) + crash


def write_reports(folder: Path, count: int, export: Path | None = None) -> None:
    """As files, and if wanted also as an issue export."""
    with open(export or os.devnull, "w") as issues:
        for number, (start, text) in enumerate(reports(count)):
            path = folder / f"{number // 1000:03d}" / f"job-{number:06d}.log"
            if number % 1000 == 0:
                path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            if export:
                issue = {"schema": 1, "number": number + 1, "title": "Training stops", "body": f"```\n{text}```"}
                print(json.dumps({**issue, "createdAt": start.isoformat(timespec="seconds")}), file=issues)


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(program: str, source: Path, output_format: str, count: int) -> Cost:
    """One run, which must have counted every report."""
    with tempfile.TemporaryFile() as output:
        start = time.monotonic()
        child = subprocess.Popen([program, "triage", "--format", output_format, source], stdout=output)
        _, status, usage = os.wait4(child.pid, 0)
        cost = Cost(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
        output.seek(0)
        if status != 0 or not re.search(rf'^{count} reports|"reports":{count},'.encode(), output.read(200_000)):
            sys.exit(f"triage of {source} failed, or did not count {count} reports")
    return cost


def summarise(count: int, kind: str, output_format: str, costs: list[Cost]) -> Cost:
    """Prints and gives the mean times, and the most memory."""
    cost = Cost(
        statistics.mean(cost.seconds for cost in costs),
        statistics.mean(cost.cpu_seconds for cost in costs),
        max(cost.megabytes for cost in costs),
    )
    print(f"{count:>8} {kind:7} {output_format:6} {cost.seconds:8.2f} {cost.cpu_seconds:8.2f} {cost.megabytes:8.0f}")
    sys.stdout.flush()
    return cost


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", nargs="?", default=str(ROOT / "build/release/bin/checkfail"))
    parser.add_argument("--write", type=Path, metavar="DIR")
    parser.add_argument("--count", type=int, default=10_000, help="the limits are meant for the default")
    parser.add_argument("--runs", type=int, default=5, help="short runs on each side of a long one")
    options = parser.parse_args()
    if options.write:
        write_reports(options.write, options.count)
        return 0

    program, count = options.program, options.count
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    print(" reports input   format   wall s    CPU s  peak MB")
    with tempfile.TemporaryDirectory() as work:
        few, many, export = Path(work, "few"), Path(work, "many"), Path(work, "issues.jsonl")
        write_reports(few, count, export)
        write_reports(many, count * 10)
        os.sync()  # Or writing them out would share the cores with the first runs.
        small, growths = [], []
        for name in ("text", "json", "html"):
            # A shared machine's speed drifts. Short runs on both sides of the long one meet the same drift.
            costs = [measure(program, few, name, count) for _ in range(options.runs)]
            large = measure(program, many, name, count * 10)
            costs += [measure(program, few, name, count) for _ in range(options.runs)]
            small.append(summarise(count, "files", name, costs))
            growths.append(summarise(count * 10, "files", name, [large]).seconds / small[-1].seconds)
        costs = [measure(program, export, "html", count) for _ in range(options.runs)]
        small.append(summarise(count, "export", "html", costs))

    results = [
        ("most memory, MB", max(cost.megabytes for cost in small), MAX_MEGABYTES),
        ("growth for ten times as many", max(growths), MAX_GROWTH),
    ]
    for name, value, limit in results:
        print(f"{'ok  ' if value <= limit else 'FAIL'} {name}: {value:.1f}, at most {limit:.0f}")
    return 0 if all(value <= limit for _, value, limit in results) else 1


if __name__ == "__main__":
    sys.exit(main())
