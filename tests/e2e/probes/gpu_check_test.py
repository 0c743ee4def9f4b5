"""Rehearses scripts/gpu-check against the mocks, and its deviceless half against a real cuDNN 9."""

import json
import os
import runpy
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[3]
CHECKFAIL, MOCKS, CUDNN = (Path(os.environ[name]) for name in ("CHECKFAIL", "MOCKS", "CUDNN"))
sys.path.insert(0, str(ROOT / "scripts/gpu_check"))
import comparisons
import faults
import runner

# It stands for a GPU on which cuDNN runs every convolution that has whole groups.
MOCK_TORCH = """
import json, sys
from unittest import mock
if "66" in sys.argv:
    raise RuntimeError("GET was unable to find an engine to execute this computation")
sizes = {"X": [8, 64, 56, 56], "W": [64, 64, 3, 3], "Y": [8, 64, 56, 56]}
tensors = [
    {"name": name, "dataType": "CUDNN_DATA_FLOAT", "dim": [n, c, h, w], "stride": [c * h * w, h * w, w, 1]}
    for name, (n, c, h, w) in sizes.items()
]
node = {"operation": "CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR", **{name: name for name in sizes}}
graph = {"operationGraph": {"tensors": tensors, "nodes": [node | dict.fromkeys(["pad", "stride", "dilation"], [1, 1])]}}
print(f"i!     apiLog: type=json; val={json.dumps(graph, separators=(',', ':'))};")
sys.modules["torch"] = mock.MagicMock()
"""


class GpuCheck(unittest.TestCase):
    def setUp(self):
        self.work = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.work / "ledger").mkdir()
        # Under this name the mock hides the cuDNN 9 that the machine may have.
        (self.work / "libcudnn.so.9").symlink_to(MOCKS / "cudnn8/libcudnn.so.8")
        self.variables = {
            "PATH": os.environ["PATH"],
            "PYTHON": sys.executable,
            "LD_LIBRARY_PATH": f"{self.work}:{MOCKS}",
            "MOCK_LEDGER": str(self.work / "ledger"),
        }

    def start(self, *arguments, **variables):
        command = [ROOT / "scripts/gpu-check", "--programs", CHECKFAIL.parent, "--archive", self.work / "out"]
        return subprocess.Popen([*command, *arguments], env=self.variables | variables)

    def finish(self, process):
        status = process.wait()
        with tarfile.open(self.work / "out/gpu-check.tar.gz") as archive:
            self.files = {it.name.split("/", 1)[1]: archive.extractfile(it).read().decode() for it in archive}
        self.results = json.loads(self.files.get("results.json", "{}"))
        self.assertEqual([pid for pid in os.listdir(self.work / "ledger") if self.is_running(pid)], [])
        return status, {name: result["status"] for name, result in self.results.items()}

    def check(self, *arguments, **variables):
        return self.finish(self.start(*arguments, **variables))

    @staticmethod
    def is_running(pid):
        return Path(f"/proc/{pid}/exe").exists()

    def test_the_drivers_faults_are_diagnosed_and_can_fill_the_corpus(self):
        status, results = self.check("healthy", "replay", "driver")
        self.assertEqual((status, len(results), set(results.values())), (0, 12, {"passed"}))
        expected = json.loads(self.files["corpus/gpu-driver-address.json"])
        self.assertEqual(expected["cause"], "kernel.illegal-access")
        log = self.files["corpus/gpu-driver-address.log"]
        self.assertIn(expected["message"], log.splitlines()[expected["line"] - 1])
        self.assertNotIn('"schema"', log)
        self.assertNotIn(str(ROOT / "scripts"), "".join(self.files.values()))

    def test_it_goes_on_after_a_failure(self):
        results = {"healthy": "failed", "driver-ordinal": "passed"}
        self.assertEqual(self.check(*results, MOCK="wrong-product"), (1, results))

    def test_a_fault_that_does_not_happen_and_a_twin_that_fails_are_told_apart(self):
        self.check("driver-address", "driver-assertion", MOCK="fail:cuMemAlloc")
        self.assertEqual(self.results["driver-assertion"]["status"], "passed")
        self.assertIn("healthy twin failed", self.results["driver-address"]["detail"])
        self.check("driver-address", MOCK="fail:cuModuleLoadData")
        self.assertIn("did not happen", self.results["driver-address"]["detail"])

    def test_a_gpu_that_others_may_use_is_left_alone(self):
        for variables in ({"MOCK": "full"}, {"MOCK": "exclusive"}, {"MOCK": "mig"}, {"MOCK_HOLDERS": "1 300"}):
            with self.subTest(variables):
                status, results = self.check("driver", **variables)
                self.assertEqual((status, set(results.values())), (77, {"skipped"}))
                self.assertEqual([name for name in self.files if name.startswith("driver-")], [])

    def test_without_a_gpu_nothing_is_checked(self):
        self.assertEqual(self.check(MOCK="no-device"), (77, {}))

    def test_a_hang_that_checkfail_misses_is_ended(self):
        self.assertEqual(self.check("driver-hang", MOCK="spinning"), (0, {"driver-hang": "missed"}))

    def test_an_interruption_ends_the_holder_and_leaves_the_archive(self):
        process = self.start("driver-held", "driver-hang")
        while not os.listdir(self.work / "ledger"):
            self.assertRaises(subprocess.TimeoutExpired, process.wait, 0.05)
        process.send_signal(signal.SIGTERM)
        self.assertEqual(self.finish(process), (77, {"driver-held": "skipped", "driver-hang": "skipped"}))

    def test_bad_usage_is_refused_before_anything_runs(self):
        for arguments in (["nonsense"], ["--programs", self.work], ["--archive", "/dev/null/out"], ["--jobs", "0"]):
            self.assertEqual(self.start(*arguments).wait(), 2)

    def test_every_fault_has_its_job(self):
        for check in faults.FAULTS:
            program, function = check.name.split("-")
            if program != "nvcc":
                self.assertIn(f"\ndef {function}(", (runner.JOBS / f"with_{program}.py").read_text())

    @unittest.skipUnless(shutil.which("ptxas"), "there is no ptxas")
    def test_the_kernels_assemble(self):
        with mock.patch("ctypes.CDLL"):
            job = runpy.run_path(runner.JOBS / "with_driver.py")
        (self.work / "kernels.ptx").write_text(job["ANY_GPU"] + job["KERNELS"])
        self.assertEqual(subprocess.call(["ptxas", "-arch", "sm_90", "kernels.ptx"], cwd=self.work), 0)

    def test_a_profile_may_differ_only_in_what_is_incidental(self):
        ours = {"multiProcessorCount": 132, "totalGlobalMem": 80 << 30, "smClockRateKHz": 1}

        def differences(engines="9", **real):
            profiles = {"graph.profile": json.dumps(ours), "graph.real_profile": json.dumps(ours | real)}
            counts = {"graph.profile_planned": "true", "graph.engines": engines, "graph.profile_engines": "9"}
            return comparisons.profile_differences(profiles | counts)

        self.assertEqual(differences(totalGlobalMem=79 << 30, smClockRateKHz=2), [])
        self.assertEqual(len(differences("8", multiProcessorCount=114, totalGlobalMem=40 << 30, newKey=1)), 4)

    @unittest.skipUnless(CUDNN.is_file(), "there is no cuDNN 9")
    def test_deviceless_answers_are_held_against_what_the_framework_did(self):
        (self.work / "torch").mkdir()
        (self.work / "torch/__init__.py").write_text(MOCK_TORCH)
        (self.work / "torch/version.py").write_text("cuda = '13.0'\n")
        variables = {"LD_LIBRARY_PATH": f"{MOCKS}:{CUDNN.parent}", "PYTHONPATH": str(self.work), "MOCK_CUDA": "13000"}
        results = {f"deviceless-{name}": "passed" for name in ("bfloat16", "backward-filter", "uneven-groups")}
        results["deviceless-bfloat16"] = "failed"  # The mock is a Turing, for which cuDNN has no such engine.
        self.assertEqual(self.check(*results, **variables), (1, results))
        self.assertIn("runs on the GPU, and the deviceless answer is `no-engine`", self.files["summary.txt"])
        self.assertIn("deviceless.engines", self.files["deviceless-backward-filter/logged.report.json"])


unittest.main()
