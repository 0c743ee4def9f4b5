#!/usr/bin/env python3
"""Measures the release build against the targets in docs/performance.md. Exits with 1 if one is missed."""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import logs

ROOT = Path(__file__).resolve().parent.parent
CHECKFAIL = [str(ROOT / "build/release/bin/checkfail"), "--no-probe", "--format", "json"]
SEARCH = ["rg", "-ci", "-e", "error", "-e", "fail", "-e", "fatal", "-e", "traceback"]
MB = 1000 * 1000


@dataclass
class Run:
    cpu: float
    peak_mb: float
    output: bytes

    def report(self) -> Any:
        return json.loads(self.output)


def measure(command: list[str], feed: Iterable[bytes] = ()) -> Run:
    """GNU time starts the command, since a child of Python is charged with Python's memory."""
    with tempfile.NamedTemporaryFile("r") as usage:
        timed = ["/usr/bin/time", "--format", "%U %S %M", "--output", usage.name, *command]
        with subprocess.Popen(timed, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            assert child.stdin is not None
            child.stdin.writelines(feed)
            output = child.communicate()[0]
        if child.returncode != 0:
            sys.exit(f"speed.py: {' '.join(command)} ended with status {child.returncode}")
        user, system, kibibytes = map(float, usage.read().split())
    return Run(user + system, kibibytes * 1024 / MB, output)


def in_turn(*runs: Callable[[], Run], rounds: int = 5) -> list[Run]:
    """The median run of each. They take turns, so that a busy moment costs all alike."""
    results = [[run() for run in runs] for _ in range(rounds)]
    return [sorted(column, key=lambda run: run.cpu)[rounds // 2] for column in zip(*results, strict=True)]


def row(work: str, measured: str, met: bool | None) -> bool:
    print(f"| {work} | {measured} | {'no target' if met is None else 'met' if met else 'MISSED'} |", flush=True)
    return met is not False


def saved(path: Path, content: Iterable[bytes]) -> Path:
    with path.open("wb") as file:
        file.writelines(content)
    return path


def blocks_of(path: Path) -> Iterable[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(128 << 10), b"")


def answer_of(run: Run) -> tuple[str, int, str]:
    report = run.report()
    return report["causes"][0]["id"], report["origin"]["rank"], report["facts"].get("driver")


def against_search(name: str, path: Path, own_log: bool = True) -> bool:
    runs = in_turn(
        lambda: measure([*CHECKFAIL, str(path)]),
        lambda: measure([*SEARCH, str(path)]),
        lambda: measure(CHECKFAIL, blocks_of(path)),
        lambda: measure([*SEARCH, "-"], blocks_of(path)),
    )
    met = True
    for way, ours, theirs in [("file", runs[0], runs[1]), ("pipe", runs[2], runs[3])]:
        answer = answer_of(ours)
        if own_log and answer != ("memory.gpu-exhausted", logs.FAILING_RANK, logs.DRIVER):
            sys.exit(f"speed.py: the wrong answer for {name}: {answer}")
        figures = f"{ours.cpu:.2f} s against rg's {theirs.cpu:.2f} s; {ours.peak_mb:.0f} MB"
        figures += "" if own_log else f"; {answer}"
        met &= row(f"{name}, {way}", figures, ours.peak_mb <= 64 and (own_log or ours.cpu <= theirs.cpu))
    return met


def real_logs(folder: Path, work: Path) -> None:
    """Each log is repeated to 48 MB, so that starting the programs does not count."""
    ratios = []
    for path in sorted(folder.glob("*.log")):
        text = path.read_bytes().rstrip(b"\n") + b"\n"
        big = str(saved(work / "real.log", [text * (48 * MB // len(text) + 1)]))
        ours = measure([*CHECKFAIL, big])
        # ripgrep is too quick to time once, and exits with 1 where it finds nothing.
        theirs = measure(["sh", "-c", 'for _ in 1 2 3 4 5; do "$@"; done; true', "-", *SEARCH, big])
        ratios.append(ours.cpu / max(theirs.cpu / 5, 0.002))
        row(path.name, f"{ours.cpu:.2f} s, {ratios[-1]:.1f} times rg's; {ours.peak_mb:.0f} MB", None)
    if not ratios:
        sys.exit(f"speed.py: {folder} holds no *.log")
    spread = f"{min(ratios):.1f} to {max(ratios):.0f} times rg's, median {statistics.median(ratios):.1f}"
    row(f"{len(ratios)} real logs", spread, None)


def long_stream() -> bool:
    short, long = (measure(CHECKFAIL, logs.job(gibibytes * 1024 * logs.MIB)) for gibibytes in (1, 10))
    figures = f"{long.cpu:.1f} s; {long.peak_mb:.1f} MB against {short.peak_mb:.1f} MB for 1 GiB"
    same = answer_of(long) == answer_of(short)
    return row("10 GiB job, pipe", figures, same and long.peak_mb <= min(64, short.peak_mb + 1))


def small_logs() -> bool:
    def milliseconds(path: Path) -> float:
        start = time.perf_counter()
        subprocess.run([*CHECKFAIL, path], check=True, stdout=subprocess.DEVNULL)
        return (time.perf_counter() - start) * 1000

    paths = sorted(ROOT.glob("corpus/*.log"), key=lambda path: abs(path.stat().st_size - 5000))[:10]
    times = [statistics.median(milliseconds(path) for _ in range(11)) for path in paths]
    figures = f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"
    return row("The 10 corpus logs nearest 5 KB, start to exit", figures, max(times) <= 100)


def error_flood(name: str, make_line: logs.LineMaker, work: Path) -> bool:
    paths = [saved(work / f"flood-{size}.log", logs.flood(size * MB, make_line)) for size in (25, 100)]
    quarter, whole = (measure([*CHECKFAIL, str(path)]) for path in paths)
    figures = f"{whole.cpu:.1f} s, {whole.cpu / quarter.cpu:.1f} times a quarter of it; {whole.peak_mb:.0f} MB"
    met = whole.peak_mb <= 256 and whole.cpu <= 5 * quarter.cpu
    return row(f"100 MB of {name}", figures, met and whole.report()["origin"] is not None)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--log", type=Path, help="only compare checkfail with rg on this log of a diagnosable crash")
    parser.add_argument("--real", type=Path, metavar="DIR", help="only compare them on each *.log in this directory")
    arguments = parser.parse_args()
    other_log = arguments.log
    for program, remedy in [(CHECKFAIL[0], "run scripts/build"), ("rg", "install ripgrep"), ("time", "install time")]:
        if shutil.which(program) is None:
            sys.exit(f"speed.py: {program} is missing; {remedy}")
    print("| work | CPU time; peak memory | target |\n| --- | --- | --- |")
    if other_log:
        return 0 if against_search(other_log.name, other_log, own_log=False) else 1
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        if arguments.real:
            real_logs(arguments.real, work)
            return 0
        big = work / "job.log"
        results = [
            against_search("1 GiB job", saved(big, logs.job(1024 * logs.MIB))),
            against_search("1 GiB wordy job", saved(big, logs.job(1024 * logs.MIB, logs.wordy_line))),
            long_stream(),
            small_logs(),
            error_flood("one error, repeated", logs.same_error, work),
            error_flood("distinct errors", logs.new_error, work),
            error_flood("distinct tracebacks", logs.new_traceback, work),
        ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
