"""The faults. Each is a function in jobs/, which runs once with the fault and once as its healthy twin."""

from __future__ import annotations

import contextlib
import re
import select
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

from runner import Check, Outcome, Run, Runner, confirmed, job, observations, require

CUDNN_LOG = {"CUDNN_LOGLEVEL_DBG": "3", "CUDNN_LOGDEST_DBG": "stderr"}
MODULES = {"driver": "", "pytorch": "torch", "jax": "jax jax_plugins", "cupy": "cupy", "triton": "triton torch"}


def supervise(runner: Runner, name: str, which: str, variables: dict[str, str], *options: str, limit: int = 90) -> Run:
    program, function = name.split("-")
    command = [runner.checkfail, "run", "--format=json", "--python", sys.executable, *options, "--"]
    return runner.run(f"{name}/{which}", command + job(program, function, which), variables, limit)


def require_healthy(twin: Run) -> None:
    require(twin.status == 0 and not twin.timed_out, f"the healthy twin failed: {twin.ending()}")
    require(not twin.report.get("causes"), f"the healthy twin was diagnosed: {twin.report.get('headline')}")


def add_to_corpus(runner: Runner, name: str, run: Run) -> None:
    """The expectation is what the log gives alone, since the corpus is tested without probes."""
    alone = runner.folder / f"{name}.log"
    alone.write_text(run.log, encoding="utf-8")
    report = runner.run(f"{name}/log-alone", [runner.checkfail, "--no-probe", "--format=json", str(alone)]).report
    expected = {"made": "captured", "about": f"The fault {name} of scripts/gpu-check.", "outcome": report["outcome"]}
    for cause in report["causes"][:1]:
        expected |= {"cause": cause["id"], "confidence": cause["confidence"]}
    if report["origin"]:
        expected |= {"line": report["origin"]["line"], "message": report["origin"]["message"].split("\n")[0][:40]}
    runner.save(f"corpus/gpu-{name}.log", run.log)
    runner.save(f"corpus/gpu-{name}.json", expected)


@contextlib.contextmanager
def memory_held(runner: Runner, name: str) -> Iterator[bool]:
    """Another process holds most of the memory. Yields whether NVML lists it, which in some containers it does not."""
    with runner.started(job("driver", "hold", "fault"), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout
        pipe = holder.stdout.fileno()
        answered = runner.wait_until(lambda: select.select([pipe], [], [], 0)[0], 30)
        runner.require_time()
        require(answered and holder.stdout.readline() == b"holding\n", "the GPU's memory could not be taken")
        seen = observations(runner.probe(f"{name}/devices", "devices"))
        require(int(seen["devices.free"]) < int(seen["devices.total"]) / 2, "NVML does not show the memory as taken")
        yield "devices.holders" in seen


@dataclass
class Fault:
    cause: str
    shows: str  # A pattern that the log has if the fault happened, whatever checkfail makes of it.
    programs: str
    stage: int = 1
    variables: dict[str, str] = field(default_factory=dict)
    confirmed_for: str = ""  # The programs whose message says enough for a probe to confirm the cause.
    listed_for: str = ""  # Those whose message says so little that the cause need not come first.

    def check(self, runner: Runner, name: str) -> str:
        program, function = name.split("-")
        held = memory_held(runner, name) if function == "held" else contextlib.nullcontext(True)
        with held as observable:
            run = supervise(runner, name, "fault", self.variables)
        twin = supervise(runner, name, "twin", {})
        happened = run.status != 0 and not run.timed_out and re.search(self.shows, run.log, re.IGNORECASE)
        require(happened, f"the fault did not happen: {run.ending()}")
        require(run.report, "checkfail printed no report")
        add_to_corpus(runner, name, run)
        causes = [cause for cause in run.report["causes"] if cause["confidence"] != "ruled-out"]
        rivals = causes if program in self.listed_for.split() else causes[:1]
        found = [cause for cause in rivals if cause["id"] == self.cause]
        require(found, f"expected {self.cause}, and got {[it['id'] for it in causes]}: {run.report['headline']}")
        require(set(confirmed(run.report)) <= {self.cause}, f"{confirmed(run.report)} was wrongly confirmed")
        if observable and program in self.confirmed_for.split():
            require(confirmed(run.report), f"{self.cause} is only {found[0]['confidence']}")
            later = runner.diagnose(f"{name}/removed", run.log)
            require(not confirmed(later), f"{confirmed(later)} is still confirmed once the fault is removed")
        require_healthy(twin)
        return f"{self.cause}, {found[0]['confidence']}"


def hang(runner: Runner, name: str) -> str:
    options = ("--stall", "4", "--stall-kill")
    twin = supervise(runner, name, "twin", {}, *options)
    require_healthy(twin)
    run = supervise(runner, name, "fault", {}, *options, limit=12 if name.startswith("driver") else 25)
    require("launched" in run.log and (run.timed_out or run.report), f"the fault did not happen: {run.ending()}")
    require("finished" not in run.log and "Traceback" not in run.log, f"the kernel did not hang: {run.ending()}")
    require(runner.wait_until(lambda: not runner.why_not_idle(), 10), "the GPU is not idle after the process was ended")
    after = runner.probe(f"{name}/afterwards", "cuda")
    statuses = [probe["status"] for probe in after["probes"] if probe["id"] == "cuda"]
    require(statuses == ["passed"], "the GPU does not compute after the hung process was ended")
    causes = [cause["id"] for cause in run.report.get("causes", [])]
    if not any(cause.startswith("hang.") for cause in causes[:1]):
        require(not confirmed(run.report), f"{confirmed(run.report)} was wrongly confirmed")
        raise Outcome("missed", "the wait for the GPU was not seen as a hang (docs/hangs.md); the GPU works afterwards")
    return f"{run.report['headline']}; the GPU works afterwards"


def wrong_architecture(runner: Runner, name: str) -> str:
    own = runner.gpu["driver.capability"].replace(".", "")
    known = re.findall(r"^sm_(\d+)$", runner.run(f"{name}/known", ["nvcc", "--list-gpu-code"]).log, re.MULTILINE)
    # Machine code runs only within its major, and no PTX is put beside it.
    others = [code for code in known if code[:-1] != own[:-1]]
    if own not in known or not others:
        raise Outcome("absent", "this nvcc does not build for both this GPU and another")
    runs = {}
    for which, code in (("fault", others[0]), ("twin", own)):
        source, program = runner.folder / "launch.cu", str(runner.folder / which)
        source.write_text(LAUNCH)
        command = ["nvcc", "-gencode", f"arch=compute_{code},code=sm_{code}", str(source), "-o", program]
        built = runner.run(f"{name}/build-{which}", command)
        require(built.status == 0, f"nvcc failed: {built.ending()}")
        runs[which] = runner.run(f"{name}/{which}", [program])
    log = runs["fault"].log
    require("no kernel image" in log, f"the fault did not happen: {runs['fault'].ending()}")
    add_to_corpus(runner, name, runs["fault"])
    for which, expected in (("fault", ["build.gpu-arch"]), ("twin", [])):
        report = runner.diagnose(f"{name}/as-{which}", log, "--program", str(runner.folder / which))
        require(confirmed(report) == expected, f"with the {which}'s program, {confirmed(report)} is confirmed")
    require_healthy(runs["twin"])
    return f"build.gpu-arch, confirmed for sm_{others[0]}"


LAUNCH = r"""#include <cstdio>
__global__ void nothing() {}
int main() {
  nothing<<<1, 1>>>();
  const cudaError_t error = cudaGetLastError();
  if (error != cudaSuccess) std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  return error != cudaSuccess;
}
"""
NO_MEMORY = "out.?of.?memory|RESOURCE_EXHAUSTED"
KINDS = {
    "hidden": Fault(
        "device.none-visible",
        "NO_?DEVICE|No CUDA GPUs|no visible GPU|initialize backend",
        "driver pytorch jax cupy",
        variables={"CUDA_VISIBLE_DEVICES": ""},
        confirmed_for="driver pytorch jax cupy",
    ),
    "ordinal": Fault("device.bad-ordinal", "invalid.?device", "driver pytorch cupy"),
    "forked": Fault("device.forked", "NOT_INITIALIZED|forked subprocess|initialization.?error", "driver pytorch cupy"),
    "assertion": Fault("kernel.index-out-of-range", "ERROR_ASSERT|device-side assert", "driver pytorch cupy triton"),
    "address": Fault("kernel.illegal-access", "ILLEGAL_?ADDRESS|illegal memory access", "driver cupy triton"),
    "launch": Fault("kernel.launch-config", "INVALID_VALUE|out of resource", "driver cupy triton"),
    "architecture": Fault("build.gpu-arch", "NO_BINARY|INVALID_PTX|no kernel image", "driver cupy"),
    "convolution": Fault(
        "op.unsupported-config", "RuntimeError: .*(?:CUDNN_STATUS|an engine)", "pytorch", variables=CUDNN_LOG
    ),
    "exhausted": Fault("memory.gpu-exhausted", NO_MEMORY, "driver pytorch jax cupy", stage=2),
    "held": Fault(
        "memory.gpu-held",
        NO_MEMORY,
        "driver pytorch jax cupy",
        2,
        confirmed_for="pytorch",
        listed_for="driver jax cupy",
    ),
    "fragmented": Fault(
        "memory.gpu-fragmented",
        NO_MEMORY,
        "pytorch",
        stage=2,
        variables={name: "expandable_segments:False" for name in ("PYTORCH_CUDA_ALLOC_CONF", "PYTORCH_ALLOC_CONF")},
    ),
}
FAULTS = [
    *(
        Check(f"{program}-{function}", fault.check, fault.stage, MODULES[program])
        for function, fault in KINDS.items()
        for program in fault.programs.split()
    ),
    Check("nvcc-architecture", wrong_architecture, needs="nvcc"),
    # Last, in case the GPU does not come back.
    *(Check(f"{program}-hang", hang, 3, MODULES[program]) for program in ("driver", "pytorch")),
]
