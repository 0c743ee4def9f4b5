"""Deviceless replay against a real cuDNN 9, with no GPU: each unsupported operation beside its supported twin."""

import ctypes
import json
import os
import subprocess
import sys
import tomllib
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CHECKFAIL = Path(os.environ["CHECKFAIL"])
CUDNN = Path(os.environ["CUDNN"])
if not (CUDNN.is_file() and list(CUDNN.parent.glob("libnvrtc.so.*")) and list(CUDNN.parent.glob("libcublasLt.so.*"))):
    print("skipped: cuDNN 9, NVRTC and cuBLAS do not lie together beside the cuDNN headers")
    sys.exit(1 if os.environ.get("CI") == "true" else 77)
os.environ |= {"LD_LIBRARY_PATH": str(CUDNN.parent), "CUDA_VISIBLE_DEVICES": ""}
ctypes.CDLL(str(CUDNN.with_name("libcudnn_graph.so.9")))
VERSION = ctypes.CDLL(str(CUDNN)).cudnnGetVersion()
T4, A100, H100, V100 = "Tesla T4", "NVIDIA A100-SXM4-40GB", "NVIDIA H100 80GB HBM3", "Tesla V100-SXM2-16GB"
NO_ENGINE = "RuntimeError: GET was unable to find an engine to execute this computation\n"


def strides(sizes):
    return [1] if len(sizes) == 1 else [strides(sizes[1:])[0] * sizes[1], *strides(sizes[1:])]


def pytorch(dtype, x=(8, 64, 56, 56), w=(64, 64, 3, 3), groups=1, algorithm="Forward", steps=None):
    listed = lambda values: "".join(f"{value}, " for value in values)
    return f"""Traceback (most recent call last):
  File "/home/other/env/lib/python3.12/site-packages/torch/nn/modules/conv.py", line 543, in _conv_forward
RuntimeError: cuDNN error: CUDNN_STATUS_NOT_SUPPORTED
You can try to repro this exception using the following code snippet.

ConvolutionParams
    data_type = CUDNN_DATA_{dtype}
    padding = [1, 1, 1]
    stride = [1, 1, 1]
    dilation = [1, 1, 1]
    groups = {groups}
input: TensorDescriptor 0x55d0
    dimA = {listed(x)}
    strideA = {listed(steps or strides(x))}
output: TensorDescriptor 0x55d1
weight: FilterDescriptor 0x55d2
    tensor_format = CUDNN_TENSOR_NCHW
    dimA = {listed(w)}
Pointer addresses:
{algorithm} algorithm: 1
"""


def xla(target, result, *operands, more=""):
    def shape(text):
        axes = ",".join(map(str, reversed(range(text.count(",") + 1))))
        return f"{text}{{{axes}}}"

    window = "window={size=3x3 pad=1_1x1_1}, dim_labels=b01f_o01i->b01f, " if target.startswith("conv") else ""
    call = f"({shape(result)}, u8[0]{{0}}) custom-call({', '.join(shape(it) + ' %a' for it in operands)})"
    return (
        "jax.errors.JaxRuntimeError: UNKNOWN: Failed to determine best cudnn convolution algorithm for: "
        f'%cudnn = {call}, {window}custom_call_target="__cudnn${target}"{more}\n'
    )


def xla_convolution(dtype, target="convForward"):
    image, kernel = f"{dtype}[8,56,56,64]", f"{dtype}[64,3,3,64]"
    if target != "convBiasActivationForward":
        return xla(target, image, image, kernel)
    return xla(target, image, image, kernel, f"{dtype}[64]", more=', backend_config={"activation_mode":"kRelu"}')


def api_log(dtype, operation="FORWARD", ports=("X", "W", "Y")):
    sizes = {"120": [8, 64, 56, 56], "119": [64, 64, 3, 3], "121": [8, 64, 56, 56]}
    tensors = [{"name": k, "dataType": f"CUDNN_DATA_{dtype}", "dim": v, "stride": strides(v)} for k, v in sizes.items()]
    node = {"operation": f"CUDNN_BACKEND_OPERATION_CONVOLUTION_{operation}_DESCRIPTOR", **dict(zip(ports, sizes))}
    node |= {"pad": [1, 1], "stride": [1, 1], "dilation": [1, 1]}
    graph = json.dumps({"operationGraph": {"tensors": tensors, "nodes": [node]}}, separators=(",", ":"))
    return f"i!     apiLog: type=json; val={graph};\n\n"


def front_end(head_size):
    tensors = [{"data_type": None, "dim": [2, 8, 128, head_size], "name": n, "uid": i} for i, n in enumerate("QKV")]
    nodes = [{"inputs": {"Q": 0, "K": 1, "V": 2}, "tag": "SDPA"}]
    graph = {"context": {"io_data_type": "HALF"}, "nodes": nodes, "tensors": tensors}
    text = json.dumps(graph, separators=(",", ":"))
    return (
        f"{text}\nRuntimeError: cuDNN Frontend error: [cudnn_frontend] Error: No execution plans support the graph.\n"
    )


def tensorflow(dtype):
    return (
        "tensorflow.python.framework.errors_impl.InternalError: cuDNN launch failure : input shape([1,3,395,536]) "
        f'filter shape([7,7,3,64])\n\t [[Node: conv1/Conv2D = Conv2D[T=DT_{dtype}, data_format="NCHW", '
        'dilations=[1, 1, 1, 1], padding="SAME", strides=[1, 1, 2, 2], use_cudnn_on_gpu=true](a, b)]]\n'
    )


def caffe(outputs):
    net = f"""layer {{\n  name: "conv"\n  type: "Convolution"\n  convolution_param {{\n    num_output: {outputs}
    kernel_size: 3\n    group: 4\n  }}\n}}"""
    steps = ["Creating layer data", "data -> data", "Setting up data", "Top shape: 4 16 8 8 (4096)"]
    steps += ["Creating layer conv", "conv <- data", "conv -> conv"]
    head = "I1225 11:48:29.791705 11362 net.cpp:51] "
    return (
        f"{head}Initializing net from parameters: \n{net}\n" + "".join(f"{head}{step}\n" for step in steps)
        + "F1225 11:48:29.8 11362 cudnn.hpp:122] Check failed: status == CUDNN_STATUS_SUCCESS (3 vs. 0)  CUDNN_STATUS_BAD_PARAM\n"
    )  # fmt: skip


VOLUME = {"x": (2, 16, 8, 32, 32), "w": (32, 16, 3, 3, 3)}
HEADS = "bf16[2,128,8,{}]"
# The GPU, the log that fails, its twin, a word of the reason, and the change.
CASES = {
    "bfloat16 on Turing": (T4, pytorch("BFLOAT16"), pytorch("HALF"), "bf16", "use float16"),
    "3-D backward data": (
        T4, *(pytorch(t, **VOLUME, algorithm="Backward data") for t in ("BFLOAT16", "FLOAT")), "bf16", "use float16",
    ),
    "grouped backward filter": (
        T4, *(pytorch(t, w=(64, 16, 3, 3), groups=4, algorithm="Backward filter") for t in ("INT8", "HALF")),
        "", "use float16",
    ),
    "groups that do not divide": (
        A100, *(pytorch("HALF", w=(k, 16, 3, 3), groups=4) for k in (66, 68)), "% g", "64 in and 68 out",
    ),
    "a flipped input": (A100, pytorch("HALF", steps=(200704, 3136, -56, 1)), pytorch("HALF"), "< 0", "contiguous"),
    "int8 backward data": (A100, *(xla_convolution(t, "convBackwardInput") for t in ("s8", "f16")), "", "use float16"),
    "fused float64": (A100, *(xla_convolution(t, "convBiasActivationForward") for t in ("f64", "f32")), "", "apart"),
    "float8 on Ampere": (A100, xla_convolution("f8e4m3fn"), xla_convolution("f16"), "", "use float16"),
    "XLA's attention": (
        H100, *(xla("fmhaSoftmax", f"bf16[2,8,128,{d}]", *[HEADS.format(d)] * 3) for d in (36, 40)), "8", "size to 40",
    ),
    "the front end's attention": (A100, front_end(60), front_end(64), "8", "head size to 64"),
    "the last of cuDNN's graphs": (
        T4, api_log("HALF") + api_log("BFLOAT16", "BACKWARD_FILTER", ("X", "dW", "dY")) + NO_ENGINE,
        api_log("BFLOAT16") + api_log("HALF") + NO_ENGINE, "bf16", "use float16",
    ),
    "TensorFlow's node": (T4, tensorflow("BFLOAT16"), tensorflow("FLOAT"), "bf16", "use float16"),
    "Caffe's net": (A100, caffe(6), caffe(8), "% g", "16 in and 8 out"),
}  # fmt: skip


def diagnose(gpu, log, version=VERSION):
    facts = f"Loaded cuDNN version {version}\n" + (f"GPU 0: {gpu}\n" if gpu else "")
    done = subprocess.run([CHECKFAIL, "--format=json"], input=facts + log, capture_output=True, text=True, check=True)
    report = json.loads(done.stdout)
    report["replay"] = next((probe for probe in report["probes"] if probe["id"] == "replay"), None)
    report["tried"] = [fix for cause in report["causes"] for fix in cause["fixes"] if fix["tried"]]
    return report


class Deviceless(unittest.TestCase):
    def test_an_unsupported_operation_gets_its_reason_and_a_change_and_its_twin_neither(self):
        with ThreadPoolExecutor(2) as pool:
            pairs = pool.map(lambda case: [diagnose(case[0], log) for log in case[1:3]], CASES.values())
        for (name, (*_, reason, change)), (failing, twin) in zip(CASES.items(), pairs):
            with self.subTest(name):
                print(name, failing["headline"], sep=": ")
                self.assertEqual(failing["replay"]["status"], "failed", failing["replay"]["detail"])
                self.assertEqual(failing["causes"][0]["confidence"], "likely")
                self.assertIn(reason, failing["replay"]["observations"]["deviceless.reason"])
                self.assertIn(failing["replay"]["observations"]["deviceless.reason"], failing["headline"])
                self.assertIn(change, failing["causes"][0]["fixes"][0]["text"])
                self.assertIn("Nothing was run", failing["causes"][0]["fixes"][0]["tried"])
                self.assertEqual(twin["replay"]["status"], "passed", twin["replay"]["detail"])
                self.assertEqual(twin["tried"], [])
                self.assertNotIn("deviceless.reason", twin["replay"]["observations"])

    def test_another_release_is_only_a_remark(self):
        report = diagnose(T4, api_log("BFLOAT16") + NO_ENGINE, version=90300)
        self.assertEqual({cause["confidence"] for cause in report["causes"]}, {"possible"})
        self.assertEqual(report["tried"], [])
        self.assertIn("builds a plan if you use float16", json.dumps(report["causes"]))

    def test_a_plan_proves_nothing_without_code_for_the_gpu(self):
        report = diagnose(V100, pytorch("HALF"))
        self.assertEqual(report["replay"]["observations"]["deviceless.state"], "no-code")
        self.assertEqual(report["causes"][0]["id"], "build.gpu-arch")

    def test_without_a_named_gpu_only_a_refusal_counts(self):
        self.assertEqual(diagnose("", pytorch("BFLOAT16"))["replay"]["status"], "skipped")
        self.assertIn("68 out", diagnose("", CASES["groups that do not divide"][1])["tried"][0]["text"])

    def test_the_least_workspace_is_held_against_the_free_memory(self):
        usage = "E cuda_dnn.cc:465] Memory usage: 1048576 bytes free, 42949672960 bytes total.\n"
        causes = diagnose(A100, usage + api_log("BFLOAT16") + NO_ENGINE)["causes"]
        (memory,) = (cause for cause in causes if cause["id"] == "memory.gpu-exhausted")
        self.assertRegex(" ".join(memory["evidence"]), "needs only .* of workspace, and 1.* MiB was free")

    def test_a_message_without_shapes_gets_the_setting_that_logs_them(self):
        self.assertIn("CUDNN_LOGLEVEL_DBG=3", diagnose(T4, NO_ENGINE)["causes"][0]["decide"])

    def test_the_graph_probe_is_planned_for_every_profile(self):
        rules = Path(__file__).parents[3] / "rules/compatibility/profiles.toml"
        limits, models = (table["rows"] for table in tomllib.loads(rules.read_text())["table"])

        def planned(row):
            capability = row[0][1:].split(" ")[0].replace("\\", "")
            arguments = {"capability": capability, "limits": dict(limits)[capability], "model": row[1]}
            request = json.dumps({"schema": 1, "id": "cudnn.graph", "arguments": arguments})
            probe = ["sh", "-c", '"$0" "$1" 3>&1', CHECKFAIL.with_name("checkfail-probe"), request]
            lines = map(json.loads, subprocess.check_output(probe, text=True).splitlines())
            return next(line["value"] for line in lines if line.get("observe") == "graph.profile_planned")

        with ThreadPoolExecutor(2) as pool:
            self.assertEqual(set(pool.map(planned, models)), {"true"})


unittest.main()
