# mypy: disable-error-code="import-not-found"
"""Faults in JAX: with_jax.py FUNCTION fault|twin"""

import sys
import time

import jax
import jax.numpy as jnp

PLATFORM = "cuda"


def pool_bytes() -> int:
    """What JAX lets itself take, by default three quarters of the GPU."""
    return int(jax.devices()[0].memory_stats()["bytes_limit"])


def share(fraction: float) -> object:
    return jnp.zeros((max(1, int(pool_bytes() * fraction) >> 20), 1 << 18), jnp.float32).block_until_ready()


def hidden(_: bool) -> None:
    print(jnp.ones(4).sum())


def exhausted(fault: bool) -> None:
    print(len([share(0.1) for _ in range(11 if fault else 2)]))


def held(fault: bool) -> None:
    hidden(False)
    time.sleep(3 * fault)  # Long enough to be sampled.
    share(0.6)


if __name__ == "__main__":
    jax.config.update("jax_platforms", PLATFORM)  # Or it would fall back to the CPU.
    globals()[sys.argv[1]](sys.argv[2] == "fault")
