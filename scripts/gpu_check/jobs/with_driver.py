"""Faults through the driver's API, which need no framework: with_driver.py FUNCTION fault|twin"""

import ctypes
import multiprocessing
import sys
import time
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p

KERNELS = """
.address_size 64
.extern .func __assertfail(.param .b64 text, .param .b64 file, .param .b32 line, .param .b64 name, .param .b64 size);
.global .align 1 .b8 condition[13] = {105, 110, 100, 101, 120, 32, 60, 32, 115, 105, 122, 101, 0};
.global .align 1 .b8 place[5] = {116, 97, 107, 101, 0};

.visible .entry store_at(.param .u64 address) {
  .reg .u64 %address;
  ld.param.u64 %address, [address];
  st.global.u32 [%address], 1;
  ret;
}

.visible .entry check_index(.param .u64 index) {
  .reg .u64 %index, %text, %place;
  .reg .pred %inside;
  ld.param.u64 %index, [index];
  setp.lt.u64 %inside, %index, 8;
  @%inside ret;
  cvta.global.u64 %text, condition;
  cvta.global.u64 %place, place;
  {
    .param .b64 text;
    .param .b64 file;
    .param .b32 line;
    .param .b64 name;
    .param .b64 size;
    st.param.b64 [text], %text;
    st.param.b64 [file], %place;
    st.param.b32 [line], 1;
    st.param.b64 [name], %place;
    st.param.b64 [size], 1;
    call __assertfail, (text, file, line, name, size);
  }
  ret;
}

.visible .entry spin_for(.param .u64 nanoseconds) {
  .reg .u64 %end, %now;
  .reg .pred %early;
  ld.param.u64 %end, [nanoseconds];
  mov.u64 %now, %globaltimer;
  add.u64 %end, %end, %now;
again:
  mov.u64 %now, %globaltimer;
  setp.lt.u64 %early, %now, %end;
  @%early bra again;
  ret;
}
"""
ANY_GPU = ".version 6.0\n.target sm_50"
CAPABILITY_MAJOR = 75
BLOCKING_SYNC = 4
cuda = ctypes.CDLL("libcuda.so.1")


def call(function: str, *arguments: object) -> None:
    if status := getattr(cuda, function)(*arguments):
        name = c_char_p()
        cuda.cuGetErrorName(status, byref(name))
        raise RuntimeError(f"{function} failed: {(name.value or b'').decode() or status}")


def start(ordinal: int = 0, flags: int = 0) -> c_int:
    device, context = c_int(), c_void_p()
    call("cuInit", 0)
    call("cuDeviceGet", byref(device), ordinal)
    if flags:  # They belong to this process's context, and not to the GPU.
        call("cuDevicePrimaryCtxSetFlags_v2", device, flags)
    call("cuDevicePrimaryCtxRetain", byref(context), device)
    call("cuCtxSetCurrent", context)
    return device


def allocate(size: float) -> int:
    memory = c_uint64()
    call("cuMemAlloc_v2", byref(memory), c_size_t(int(size)))
    return memory.value


def total_memory() -> int:
    free, total = c_size_t(), c_size_t()
    call("cuMemGetInfo_v2", byref(free), byref(total))
    return total.value


def run(name: str, argument: int, threads: int = 1, header: str = ANY_GPU) -> None:
    module, kernel, value = c_void_p(), c_void_p(), c_uint64(argument)
    call("cuModuleLoadData", byref(module), (header + KERNELS).encode())
    call("cuModuleGetFunction", byref(kernel), module, name.encode())
    call("cuLaunchKernel", kernel, 1, 1, 1, threads, 1, 1, 0, None, (c_void_p * 1)(ctypes.addressof(value)), None)
    print("launched")
    call("cuCtxSynchronize")
    print("finished")


def hidden(_: bool) -> None:
    start()


def ordinal(fault: bool) -> None:
    start(1 if fault else 0)


def forked(fault: bool) -> None:
    start()
    with multiprocessing.get_context("fork" if fault else "spawn").Pool(1) as pool:
        pool.apply(hidden, [False])


def assertion(fault: bool) -> None:
    start()
    run("check_index", 8 if fault else 7)


def address(fault: bool) -> None:
    start()
    run("store_at", 16 if fault else allocate(4))


def launch(fault: bool) -> None:
    start()
    run("store_at", allocate(4), threads=2048 if fault else 256)


def architecture(fault: bool) -> None:
    major = c_int()
    call("cuDeviceGetAttribute", byref(major), CAPABILITY_MAJOR, start())
    # PTX runs on later GPUs too, unless its target ends in `a`.
    other = ".version 8.6\n.target sm_100" if major.value == 9 else ".version 8.0\n.target sm_90a"
    run("store_at", allocate(4), header=other if fault else ANY_GPU)


def exhausted(fault: bool) -> None:
    start()
    for _ in range(11 if fault else 2):
        allocate(total_memory() // 10)


def hold(_: bool) -> None:
    start()
    allocate(total_memory() * 0.65)
    print("holding")
    sys.stdin.read()  # It ends with gpu-check, however that ends.


def held(fault: bool) -> None:
    start()
    time.sleep(3 * fault)  # Long enough to be sampled.
    allocate(total_memory() // 2)


def hang(fault: bool) -> None:
    start(flags=BLOCKING_SYNC)
    run("spin_for", 60 * 10**9 if fault else 10**6)  # It ends by itself, should nothing end its process.


if __name__ == "__main__":
    globals()[sys.argv[1]](sys.argv[2] == "fault")
