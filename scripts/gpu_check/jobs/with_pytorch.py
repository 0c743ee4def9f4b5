# mypy: disable-error-code="import-not-found"
"""Faults in PyTorch: with_pytorch.py FUNCTION fault|twin, or operation TYPE TARGET OUTPUTS GROUPS"""

import multiprocessing
import sys
import time

import torch

DEVICE = "cuda"
TYPES = {"f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32, "f64": torch.float64}


def share(fraction: float) -> torch.Tensor:
    return torch.empty(int(torch.cuda.mem_get_info()[1] * fraction), dtype=torch.uint8, device=DEVICE)


def hidden(_: bool) -> None:
    print(torch.ones(4, device=DEVICE).sum().item())


def ordinal(fault: bool) -> None:
    print(torch.ones(4, device=f"{DEVICE}:{int(fault)}").sum().item())


def forked(fault: bool) -> None:
    hidden(False)
    with multiprocessing.get_context("fork" if fault else "spawn").Pool(1) as pool:
        pool.apply(hidden, [False])


def assertion(fault: bool) -> None:
    table = torch.nn.Embedding(8, 4, device=DEVICE)
    print(table(torch.tensor([8 if fault else 7], device=DEVICE)).sum().item())


def operation(type_name: str, target: str, outputs: str, groups: str) -> None:
    """Calls cuDNN's operators directly, since conv2d checks the groups itself and can fall back to other kernels."""
    like = {"dtype": TYPES[type_name], "device": DEVICE}
    x = torch.ones(8, 64, 56, 56, **like).contiguous(memory_format=torch.channels_last)
    w = torch.ones(int(outputs), 64 // int(groups), 3, 3, **like).contiguous(memory_format=torch.channels_last)
    x.requires_grad_(target == "BackwardInput")
    w.requires_grad_(target == "BackwardFilter")
    if target == "BiasActivationForward":
        y = torch.cudnn_convolution_relu(x, w, torch.ones(int(outputs), **like), [1, 1], [1, 1], [1, 1], int(groups))
    else:
        y = torch.cudnn_convolution(x, w, [1, 1], [1, 1], [1, 1], int(groups), False, False, True)
    if y.requires_grad:
        y.backward(torch.ones_like(y))
    torch.cuda.synchronize()


def convolution(fault: bool) -> None:
    """cuDNN has no engine that fuses in float64, and logs the graph before it says so."""
    operation("f64" if fault else "f32", "BiasActivationForward", "64", "1")


def exhausted(fault: bool) -> None:
    print(len([share(0.05) for _ in range(21 if fault else 4)]))


def held(fault: bool) -> None:
    hidden(False)
    time.sleep(3 * fault)  # Long enough to be sampled.
    share(0.5)


def fragmented(fault: bool) -> None:
    """A small tensor is left in each of eight large blocks, so that none can be given back."""
    blocks = [share(0.1) for _ in range(8)]
    kept = []
    while blocks:
        blocks.pop()
        # Each pair is cut from the block just freed, and fills it so that the next pair is not.
        kept.append((share(0.01), share(0.085)))
    small = [pair[0] for pair in kept] if fault else []
    kept.clear()
    print(len(small), share(0.25).numel())


def hang(fault: bool) -> None:
    hidden(False)
    torch.cuda._sleep(10**11 if fault else 10**6)  # Clock cycles: about a minute, should nothing end the process.
    print("launched")
    torch.cuda.synchronize()
    print("finished")


if __name__ == "__main__":
    if sys.argv[1] == "operation":
        operation(*sys.argv[2:])
    else:
        globals()[sys.argv[1]](sys.argv[2] == "fault")
