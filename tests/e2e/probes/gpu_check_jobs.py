"""Rehearses the frameworks' jobs of scripts/gpu-check without a GPU, with whichever this interpreter has."""

import importlib
import importlib.util
import sys
import unittest
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).parents[3] / "scripts/gpu_check/jobs"))


def needs(name):
    return unittest.skipUnless(importlib.util.find_spec(name), f"{name} is not installed")


class Jobs(unittest.TestCase):
    @needs("torch")
    def test_pytorch_on_the_cpu(self):
        jobs = importlib.import_module("with_pytorch")
        jobs.DEVICE = "cpu"
        with mock.patch.multiple(
            jobs.torch.cuda, autospec=True, mem_get_info=mock.DEFAULT, synchronize=mock.DEFAULT, _sleep=mock.DEFAULT
        ) as cuda:
            cuda["mem_get_info"].return_value = (1 << 20, 1 << 20)
            for job in (
                jobs.hidden,
                jobs.ordinal,
                jobs.assertion,
                jobs.exhausted,
                jobs.held,
                jobs.fragmented,
                jobs.hang,
            ):
                job(False)
            for job in (jobs.forked, jobs.exhausted, jobs.fragmented, jobs.hang):
                job(True)
        self.assertRaises(IndexError, jobs.assertion, True)
        # The dispatcher says so only once it has accepted the arguments.
        self.assertRaises(NotImplementedError, jobs.convolution, True)
        for target in ("BackwardInput", "BackwardFilter", "BiasActivationForward"):
            self.assertRaises(NotImplementedError, jobs.operation, "f64", target, "64", "1")

    @needs("jax")
    def test_jax_on_the_cpu(self):
        jobs = importlib.import_module("with_jax")
        jobs.jax.config.update("jax_platforms", "cpu")
        with mock.patch.object(jobs, "pool_bytes", return_value=100 << 20):
            self.assertEqual(jobs.share(0.1).nbytes, 10 << 20)
            jobs.exhausted(True)
            jobs.held(False)

    @needs("triton")
    def test_tritons_kernels_compile_for_hopper(self):
        import triton
        from triton.backends.compiler import GPUTarget

        sys.modules.setdefault("torch", importlib.util.find_spec("torch") and __import__("torch") or mock.Mock())
        jobs = importlib.import_module("with_triton")

        def compiled(kernel, signature, **constants):
            source = triton.compiler.ASTSource(kernel, signature | dict.fromkeys(constants, "constexpr"), constants)
            return triton.compile(source, target=GPUTarget("cuda", 90, 32), options={"debug": kernel is jobs.store})

        self.assertIn(
            "__assertfail", compiled(jobs.store, {"values": "*fp32", "index": "i32"}, checked=True).asm["ptx"]
        )
        small, large = (compiled(jobs.product, {"values": "*fp16"}, depth=it).metadata.shared for it in (32, 1024))
        self.assertLess(small, 48 << 10)
        self.assertGreater(large, 227 << 10)


if __name__ == "__main__":
    unittest.main()
