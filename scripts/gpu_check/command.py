"""Causes real faults on the first visible GPU, checks each diagnosis, and leaves an archive of logs and reports.

It needs no network and changes no setting of the GPU. It uses whichever of PyTorch, JAX, CuPy, Triton and nvcc are
installed. No fault is caused on a GPU that is in use.
"""

from __future__ import annotations

import argparse
import os
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from archive import write_archive
from comparisons import COMPARISONS
from faults import FAULTS
from runner import Check, Outcome, Runner, installed, observations

CHECKS = sorted([*COMPARISONS, *FAULTS], key=lambda check: check.stage)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="gpu-check",
        description=__doc__,
        epilog="Exit status: 0 if none failed, 1 if one did, 2 for bad usage, and 77 if there is no GPU, or if the GPU "
        "was in use or the time ran out.",
    )
    add = parser.add_argument
    add("checks", nargs="*", metavar="CHECK", help="a check's name, or a word of it such as `pytorch` or `held`")
    add("--list", action="store_true", help="list the checks")
    add("--archive", type=Path, default=Path(), metavar="PATH", help="a .tar.gz file, or a folder (default: this one)")
    add("--programs", type=Path, metavar="DIR", help="the folder of checkfail and checkfail-probe")
    add("--seconds", type=int, default=450, help="stop after this long (default: 450)")
    add("--jobs", type=int, default=min(4, os.cpu_count() or 1), help="checks at a time (default: up to 4)")
    options = parser.parse_args()
    if options.seconds < 1 or options.jobs < 1:
        parser.error("--seconds and --jobs must be positive")
    for word in options.checks:
        if not any(check.is_called(word) for check in CHECKS):
            parser.error(f"no check is called {word}; see --list")
    options.checks = [it for it in CHECKS if not options.checks or any(map(it.is_called, options.checks))]
    if options.list:
        print(*(check.name for check in options.checks), sep="\n")
        parser.exit()

    built = Path(__file__).resolve().parents[2] / "build/release/bin/checkfail"
    named = options.programs.resolve() / "checkfail" if options.programs else os.environ.get("CHECKFAIL")
    found = shutil.which(named) if named else shutil.which(built) or shutil.which("checkfail")
    if not found:
        parser.error(f"{named or 'checkfail'} is not a program here; run scripts/build, or give --programs")
    options.checkfail = Path(found).resolve()
    if not options.archive.name.endswith(".tar.gz"):
        options.archive /= "gpu-check.tar.gz"
    try:  # Now, and not after the run.
        options.archive.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=options.archive.parent).close()
    except OSError as error:
        parser.error(f"cannot write {options.archive}: {error.strerror}")
    return options


def use_first_gpu() -> None:
    granted = os.environ.get("CUDA_VISIBLE_DEVICES")
    if granted is None:
        os.environ["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"  # So that NVML and CUDA mean the same GPU by a number.
    os.environ["CUDA_VISIBLE_DEVICES"] = "0" if granted is None else granted.split(",")[0]


def attempt(runner: Runner, check: Check) -> Outcome:
    started = time.monotonic()
    try:
        if not all(map(installed, check.needs.split())):
            raise Outcome("absent", f"it needs {check.needs.split()[0]}, built for CUDA")
        runner.require_time()
        if check.stage > 0:
            runner.require_idle_gpu(ask_again=check.stage > 1)
        outcome = Outcome("passed", check.run(runner, check.name))
    except Outcome as raised:
        outcome = raised
    except Exception:  # noqa: BLE001  # A mistake in one check must not cost the others their run.
        outcome = Outcome("failed", traceback.format_exc())
    line = f"{outcome.status:7} {check.name} ({time.monotonic() - started:.0f} s): {outcome.detail}\n"
    runner.note(line)
    return outcome


def run_checks(runner: Runner, checks: list[Check], jobs: int) -> int:
    runner.save("machine.json", runner.describe_machine())
    report = runner.probe("gpu", "driver", "devices")
    runner.gpu = observations(report)
    driver = next(probe["detail"] for probe in report["probes"] if probe["id"] == "driver")
    if runner.gpu.get("driver.state") != "ready":
        runner.note(f"gpu-check: there is no GPU to use here, so nothing was checked: {driver}\n")
        return 77
    runner.note(f"gpu-check: {driver}\n")
    outcomes: list[Outcome] = []
    for stage in sorted({check.stage for check in checks}):
        with ThreadPoolExecutor(jobs if stage == 1 else 1) as pool:
            outcomes += pool.map(lambda it: attempt(runner, it), [it for it in checks if it.stage == stage])
    runner.save("results.json", {it.name: vars(outcome) for it, outcome in zip(checks, outcomes)})
    counts = Counter(outcome.status for outcome in outcomes)
    runner.note(f"gpu-check: {', '.join(f'{count} {status}' for status, count in sorted(counts.items()))}\n")
    return 1 if counts["failed"] else 77 if counts["skipped"] or not (counts["passed"] or counts["missed"]) else 0


def main() -> int:
    options = parse_options()
    use_first_gpu()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with tempfile.TemporaryDirectory(prefix="gpu-check-") as folder:
        runner = Runner(options.checkfail, Path(folder), options.seconds)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: runner.stop())
        try:
            return run_checks(runner, options.checks, options.jobs)
        except Outcome as outcome:
            runner.note(f"gpu-check: {outcome.detail}\n")
            return 1 if outcome.status == "failed" else 77
        finally:
            write_archive(options.archive, runner.files, runner.folder)
            print(f"gpu-check: the logs and reports are in {options.archive}")


if __name__ == "__main__":
    sys.exit(main())
