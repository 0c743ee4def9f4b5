"""The probes on a healthy GPU, and what cuDNN says without a GPU beside what it does on one."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

from faults import CUDNN_LOG
from runner import Check, Outcome, Report, Runner, confirmed, job, observations, require

# These differ between two GPUs of one model, or only order cuDNN's suggestions.
INCIDENTAL = re.compile(r"deviceName|.*ClockRateKHz|memoryBusWidth|pciDeviceId|cudaDeviceId|driverVer")


def require_cudnn(report: Report) -> None:
    if observations(report).get("cudnn.state") == "absent":
        raise Outcome("absent", "cuDNN is not installed")


def healthy(runner: Runner, name: str) -> str:
    wanted = ("devices", "cuda", "cudnn.load", "cudnn.create", "cudnn.convolution", "cudnn.graph")
    report = runner.probe(f"{name}/probes", *wanted)
    for probe in report["probes"]:
        if probe["id"].startswith("cudnn."):
            require_cudnn(report)
        if probe["status"] == "skipped" and "no GPU was tested" in probe["detail"]:
            raise Outcome("skipped", probe["detail"])
        if probe["id"] in wanted and "has no graph API" not in probe["detail"]:
            require(probe["status"] == "passed", f"{probe['id']} {probe['status']}: {probe['detail']}")
    require(not confirmed(report), f"{confirmed(report)} is confirmed on a healthy GPU")
    return f"{', '.join(wanted)} pass"


def profile_differences(seen: dict[str, str]) -> list[str]:
    real, described = (json.loads(seen[name]) for name in ("graph.real_profile", "graph.profile"))
    differences = []
    for key, value in real.items():
        ours = described.get(key)
        # The rules have the advertised memory, of which the driver and ECC keep a part.
        close = key == "totalGlobalMem" and ours and 0.85 < value / ours < 1.1
        if ours != value and not close and not INCIDENTAL.fullmatch(key):
            differences.append(f"{key} is {value}, and {ours} in the rules")
    if seen.get("graph.profile_planned") != "true":
        differences.append(f"no plan is built for the profile: {seen.get('graph.profile_planned')}")
    if seen.get("graph.engines") != seen.get("graph.profile_engines"):
        differences.append(f"{seen.get('graph.engines')} engines, and {seen.get('graph.profile_engines')} deviceless")
    return differences


def profile(runner: Runner, name: str) -> str:
    report = runner.probe(f"{name}/probes", "cudnn.graph")
    require_cudnn(report)
    seen = observations(report)
    if "graph.real_profile" not in seen:
        raise Outcome("absent", f"cuDNN did not describe the GPU: {report['probes'][-1]['detail']}")
    require("graph.profile" in seen, f"the rules have no profile that cuDNN takes: {seen.get('graph.profile_planned')}")
    differences = profile_differences(seen)
    require(not differences, "; ".join(differences))
    return f"the profile agrees with the GPU, and both have {seen['graph.engines']} engines"


@dataclass
class Convolution:
    """3x3, of 64 input channels, which come last. jobs/with_pytorch.py runs the same."""

    type: str
    target: str = "Forward"
    outputs: int = 64
    groups: int = 1
    pixels: str = "8,56,56"  # The batch, height and width.

    def xla_log(self) -> str:
        x, y = (f"{self.type}[{self.pixels},{channels}]{{3,2,1,0}}" for channels in (64, self.outputs))
        w = f"{self.type}[{self.outputs},3,3,{64 // self.groups}]{{3,2,1,0}}"
        result, *operands = {
            "Forward": (y, x, w),
            "BackwardInput": (x, y, w),
            "BackwardFilter": (w, x, y),
            "BiasActivationForward": (y, x, w, f"{self.type}[{self.outputs}]{{0}}"),
        }[self.target]
        fused = ', backend_config={"activation_mode":"kRelu"}' if len(operands) == 3 else ""
        return (
            f"XlaRuntimeError: UNKNOWN: CUDNN_STATUS_BAD_PARAM: %conv = ({result}, u8[0]{{0}}) custom-call("
            f"{', '.join(f'{it} %a' for it in operands)}), window={{size=3x3 pad=1_1x1_1}}, dim_labels=b01f_o01i->b01f, "
            f'feature_group_count={self.groups}, custom_call_target="__cudnn$conv{self.target}"{fused}\n'
        )

    def check(self, runner: Runner, name: str) -> str:
        def ask(file: str, log: str) -> dict[str, str]:
            gpu = (
                f"device: 0, name: {runner.gpu['driver.gpu']}, compute capability: {runner.gpu['driver.capability']}\n"
            )
            return observations(runner.diagnose(f"{name}/{file}", gpu + log, variables={"CUDA_VISIBLE_DEVICES": ""}))

        command = job("pytorch", "operation", self.type, self.target, str(self.outputs), str(self.groups))
        real = runner.run(f"{name}/real", command, CUDNN_LOG)
        state = ask("described", self.xla_log()).get("deviceless.state")
        ran = real.status == 0
        refused = re.search(r"^\S*Error: .*(?:CUDNN_|cuDNN|an engine)", real.log, re.MULTILINE)
        require(ran or refused, f"PyTorch failed outside cuDNN: {real.ending()}")
        require(state, "cuDNN gave no answer without the GPU")
        both = f"{'it runs' if ran else 'it is refused'} on the GPU, and the deviceless answer is `{state}`"
        require(ran == (state == "engines"), both)
        if "operationGraph" in real.log:  # An operation that is refused early is never logged as a graph.
            error = "RuntimeError: GET was unable to find an engine to execute this computation\n"
            logged = ask("logged", real.log + error * ran).get("deviceless.state")
            require(logged and ran == (logged == "engines"), f"{both}, but `{logged}` from cuDNN's own log")
        return both


def replay(runner: Runner, name: str) -> str:
    empty = runner.diagnose(f"{name}/empty", Convolution("f32", pixels="0,8,8").xla_log())
    require_cudnn(runner.probe(f"{name}/cudnn", "cudnn.load"))
    require(confirmed(empty) == ["op.unsupported-config"], f"an empty batch confirms {confirmed(empty)}")
    for sound in (Convolution("f32", pixels="1,3,3"), Convolution("f16", "BackwardFilter", pixels="1,3,3")):
        report = runner.diagnose(f"{name}/{sound.target}", sound.xla_log())
        details = [probe["detail"] for probe in report["probes"] if probe["id"] == "replay"]
        require(observations(report).get("replay.state") == "ran", f"a sound convolution did not run: {details}")
        require(not confirmed(report), f"a sound convolution confirms {confirmed(report)}")
    return "an empty batch is refused, and sound convolutions run"


CONVOLUTIONS = {
    "bfloat16": Convolution("bf16"),
    "float64": Convolution("f64"),
    "backward-data": Convolution("f16", "BackwardInput"),
    "backward-filter": Convolution("f32", "BackwardFilter", groups=4),
    "fused": Convolution("f16", "BiasActivationForward"),
    "fused-float64": Convolution("f64", "BiasActivationForward"),
    "uneven-groups": Convolution("f16", outputs=66, groups=4),
}
COMPARISONS = [
    Check("healthy", healthy, stage=0),
    Check("profile", profile, stage=0),
    Check("replay", replay),
    *(Check(f"deviceless-{name}", it.check, needs="torch") for name, it in CONVOLUTIONS.items()),
]
