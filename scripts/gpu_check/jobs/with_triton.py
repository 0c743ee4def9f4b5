# mypy: disable-error-code="import-not-found,no-untyped-def,untyped-decorator"
"""Faults in Triton, whose kernels take no ordinary annotations: with_triton.py FUNCTION fault|twin"""

import sys

import torch
import triton
import triton.language as tl

DEVICE = "cuda"


@triton.jit
def store(values, index, checked: tl.constexpr):
    if checked:
        tl.device_assert(index < 8, "index out of bounds")
    tl.store(values + index, 1.0)


@triton.jit
def product(values, depth: tl.constexpr):
    rows, inner = tl.arange(0, 64), tl.arange(0, depth)
    left = tl.load(values + rows[:, None] * depth + inner[None, :])
    right = tl.load(values + inner[:, None] * 64 + rows[None, :])
    tl.store(values + rows[:, None] * 64 + rows[None, :], tl.dot(left, right).to(tl.float16))


def assertion(fault: bool) -> None:
    values = torch.zeros(8, device=DEVICE)
    store[(1,)](values, 8 if fault else 7, True, debug=True)
    print(values.cpu())


def address(fault: bool) -> None:
    values = torch.zeros(8, device=DEVICE)
    store[(1,)](values, 1 << 40 if fault else 7, False)
    print(values.cpu())


def launch(fault: bool) -> None:
    """The two operands need 256 KiB of shared memory, which no GPU gives a block."""
    values = torch.zeros(64 * 1024, dtype=torch.float16, device=DEVICE)
    product[(1,)](values, 1024 if fault else 32)
    print(values.cpu())


if __name__ == "__main__":
    globals()[sys.argv[1]](sys.argv[2] == "fault")
