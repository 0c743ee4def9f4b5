# mypy: disable-error-code="import-not-found"
"""Faults in CuPy: with_cupy.py FUNCTION fault|twin"""

import multiprocessing
import sys
import time

import cupy
from cupy_backends.cuda.libs import nvrtc

STORE = 'extern "C" __global__ void store(int* values, long long index) { CHECK; values[index] = 1; }'


def store(index: int, check: str = "", threads: int = 1) -> None:
    kernel = cupy.RawKernel(STORE.replace("CHECK", check), "store")
    values = cupy.zeros(8, cupy.int32)
    kernel((1,), (threads,), (values, cupy.int64(index)))
    print(values.get())


def share(fraction: float) -> object:
    return cupy.empty(int(cupy.cuda.runtime.memGetInfo()[1] * fraction), cupy.uint8)


def hidden(_: bool) -> None:
    print(cupy.zeros(4).get())


def ordinal(fault: bool) -> None:
    cupy.cuda.Device(int(fault)).use()
    hidden(False)


def forked(fault: bool) -> None:
    hidden(False)
    with multiprocessing.get_context("fork" if fault else "spawn").Pool(1) as pool:
        pool.apply(hidden, [False])


def assertion(fault: bool) -> None:
    store(8 if fault else 7, "assert(index < 8)")


def address(fault: bool) -> None:
    store(1 << 40 if fault else 7)


def launch(fault: bool) -> None:
    store(7, threads=2048 if fault else 256)


def architecture(fault: bool) -> None:
    hidden(False)
    own = cupy.cuda.Device().compute_capability
    other = "80" if own.startswith("7") else "75"
    program = nvrtc.createProgram(STORE.replace("CHECK", ""), "store.cu", [], [])
    nvrtc.compileProgram(program, [f"-arch=sm_{other if fault else own}"])
    module = cupy.cuda.Module()
    module.load(nvrtc.getCUBIN(program))
    module.get_function("store")


def exhausted(fault: bool) -> None:
    print(len([share(0.05) for _ in range(21 if fault else 4)]))


def held(fault: bool) -> None:
    hidden(False)
    time.sleep(3 * fault)  # Long enough to be sampled.
    share(0.5)


if __name__ == "__main__":
    globals()[sys.argv[1]](sys.argv[2] == "fault")
