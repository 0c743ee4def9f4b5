"""Runs jobs and checkfail within the time limit, ends what they leave, and keeps what they print."""

from __future__ import annotations

import contextlib
import importlib.metadata
import importlib.util
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

JOBS = Path(__file__).resolve().parent / "jobs"
MAX_LOG_BYTES = 4 << 20
Report = dict[str, Any]


class Outcome(Exception):
    """How a check ended: passed, failed, missed (a documented limit of checkfail), skipped or absent."""

    def __init__(self, status: str, detail: str) -> None:
        self.status, self.detail = status, detail


@dataclass
class Check:
    """`run` returns what it saw, or raises an Outcome.

    Stage 0 only probes. Stage 1 runs several checks at a time. From stage 2 on, each has the GPU to itself.
    """

    name: str
    run: Callable[[Runner, str], str]
    stage: int = 1
    needs: str = ""

    def is_called(self, word: str) -> bool:
        return f"-{word}-" in f"-{self.name}-"


@dataclass
class Run:
    status: int
    log: str
    report: Report  # Empty if none was printed.
    timed_out: bool

    def ending(self) -> str:
        last = self.log.strip().splitlines()[-3:]
        return f"{'timed out' if self.timed_out else f'status {self.status}'}, {' | '.join(last)[-300:]!r}"


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Outcome("failed", otherwise)


def installed(name: str) -> bool:
    """Imports nothing. PyTorch counts only if it was built for CUDA."""
    if name == "nvcc":
        return bool(shutil.which(name))
    spec = importlib.util.find_spec(name)
    if name == "torch" and spec:
        version = Path(spec.origin or "absent").with_name("version.py")
        return version.is_file() and not re.search(r"^cuda\b.*= None", version.read_text(), re.MULTILINE)
    return bool(spec)


def observations(report: Report) -> dict[str, str]:
    return {name: value for probe in report.get("probes", []) for name, value in probe["observations"].items()}


def confirmed(report: Report) -> list[str]:
    return [cause["id"] for cause in report.get("causes", []) if cause["confidence"] == "confirmed"]


def job(program: str, *arguments: str) -> list[str]:
    return [sys.executable, "-B", "-u", str(JOBS / f"with_{program}.py"), *arguments]


def split_report(output: str) -> tuple[str, Report]:
    """Under `checkfail run` the report shares standard error with the job. Returns the rest, and the first report."""
    reports = []
    while start := re.search(r'\{\s*"schema": ?1,', output):
        try:
            report, end = json.JSONDecoder().raw_decode(output, start.start())
        except ValueError:
            break
        reports.append(report)
        output = output[: start.start()] + output[end + 1 :]
    return output, reports[0] if reports else {}


def end_session(process: subprocess.Popen[bytes]) -> None:
    """Kills all that the process started. Ending its process is what takes a hung kernel off the GPU."""
    for entry in os.listdir("/proc"):
        with contextlib.suppress(OSError):
            if entry.isdigit() and os.getsid(int(entry)) == process.pid:
                os.kill(int(entry), signal.SIGKILL)
    try:
        process.wait(5)
    except subprocess.TimeoutExpired:
        raise Outcome("failed", f"process {process.pid} outlived SIGKILL") from None


class Runner:
    def __init__(self, checkfail: Path, folder: Path, seconds: int) -> None:
        self.checkfail, self.folder = str(checkfail), folder
        self.files = {"summary.txt": ""}
        self.gpu: dict[str, str] = {}  # What the probes `driver` and `devices` observed at the start.
        self._deadline = time.monotonic() + seconds
        self._refusal: str | None = None
        self._output_lock, self._gpu_lock = threading.Lock(), threading.Lock()

    def stop(self) -> None:
        self._deadline = 0

    def require_time(self) -> None:
        if time.monotonic() >= self._deadline:
            raise Outcome("skipped", "the time ran out, or the run was interrupted")

    def save(self, name: str, content: object) -> None:
        self.files[name] = content if isinstance(content, str) else json.dumps(content, indent=2) + "\n"

    def note(self, line: str) -> None:
        with self._output_lock, contextlib.suppress(OSError):  # The terminal may be gone.
            self.files["summary.txt"] += line
            print(line, end="", flush=True)

    @contextlib.contextmanager
    def started(
        self, command: Sequence[str], variables: dict[str, str] | None = None, **streams: Any
    ) -> Iterator[subprocess.Popen[bytes]]:
        self.require_time()
        environment = {
            **os.environ,
            "XLA_PYTHON_CLIENT_PREALLOCATE": "false",  # Or JAX would take three quarters of the GPU.
            "CUPY_CACHE_DIR": str(self.folder / "cupy"),
            "TRITON_CACHE_DIR": str(self.folder / "triton"),
            **(variables or {}),
        }
        process = subprocess.Popen(command, env=environment, cwd=self.folder, start_new_session=True, **streams)
        try:
            yield process
        finally:
            end_session(process)

    def wait_until(self, done: Callable[[], object], seconds: float) -> bool:
        end = time.monotonic() + seconds
        while not done():
            if time.monotonic() >= min(end, self._deadline):
                return False
            time.sleep(0.05)
        return True

    def run(self, name: str, command: Sequence[str], variables: dict[str, str] | None = None, limit: int = 90) -> Run:
        """Saves NAME.log and NAME.report.json, where there is anything to save."""
        with tempfile.TemporaryFile() as output:
            with self.started(command, variables, stdin=subprocess.DEVNULL, stdout=output, stderr=output) as process:
                timed_out = not self.wait_until(lambda: process.poll() is not None, limit)
                if timed_out:
                    process.terminate()  # `checkfail run` then says where the job was.
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        process.wait(5)
            output.seek(max(0, output.seek(0, os.SEEK_END) - MAX_LOG_BYTES))
            log, report = split_report(output.read().decode(errors="replace"))
        if log.strip():
            self.save(f"{name}.log", log)
        if report:
            self.save(f"{name}.report.json", report)
        if timed_out:
            self.require_time()
        return Run(process.returncode, log, report, timed_out)

    def report(self, name: str, *arguments: str, variables: dict[str, str] | None = None) -> Report:
        target = [] if "--program" in arguments else ["--python", sys.executable]
        done = self.run(name, [self.checkfail, *arguments, *target, "--format=json"], variables)
        require(done.report, f"checkfail printed no report: {done.ending()}")
        return done.report

    def probe(self, name: str, *probes: str) -> Report:
        return self.report(name, "probe", *probes)

    def diagnose(self, name: str, log: str, *options: str, variables: dict[str, str] | None = None) -> Report:
        path = self.folder / f"{name.replace('/', '.')}.log"
        path.write_text(log, encoding="utf-8")
        self.save(f"{name}.input.log", log)
        return self.report(name, str(path), *options, variables=variables)

    def why_not_idle(self) -> str:
        seen = observations(self.probe("gpu-last", "devices"))
        if "devices.free" not in seen:
            return "NVML cannot tell whether the GPU is in use, as under MIG or on an integrated GPU"
        if seen.get("devices.mode") != "default":
            return "the GPU is not in the default compute mode"
        # In a container NVML may list no process, so the memory counts too.
        if seen.get("devices.holders") or int(seen["devices.free"]) < 0.9 * int(seen["devices.total"]):
            return f"the GPU is in use: {seen.get('devices.holders') or 'over a tenth of its memory is taken'}"
        return ""

    def require_idle_gpu(self, ask_again: bool) -> None:
        """A GPU that was once found in use stays refused."""
        with self._gpu_lock:
            if self._refusal is None or (ask_again and not self._refusal):
                # The driver takes a moment to free what the last check held.
                idle = self.wait_until(lambda: not self.why_not_idle(), 1 if self._refusal is None else 10)
                self._refusal = "" if idle else self.why_not_idle()
            if self._refusal:
                raise Outcome("skipped", self._refusal)

    def describe_machine(self) -> dict[str, object]:
        wanted = re.compile(r"torch$|jax|cupy|triton|nvidia", re.IGNORECASE)
        packages = {it.name: it.version for it in importlib.metadata.distributions() if wanted.match(it.name or "")}
        version = self.run("version", [self.checkfail, "--version"])
        require(version.status == 0, f"checkfail does not start: {version.ending()}")
        return {"python": platform.python_version(), "system": platform.platform(), "packages": packages}
