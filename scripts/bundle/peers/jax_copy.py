"""A copy within one device, in JAX. A file for `opscope-cli run --function`."""

from __future__ import annotations

import os

import jax
import numpy as np

copy = jax.jit(jax.numpy.copy)


def setup(n: int, width: int, target: str) -> jax.Array:
    platform, _, index = target.partition(":")
    # JAX would otherwise take most of the memory that the other series need.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    # XLA starts a thread for each core that it may use. Opscope gives its thread count in this variable.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(os.environ["OMP_NUM_THREADS"])])
    values = np.random.default_rng(1).random((n, width), dtype=np.float32)
    x: jax.Array = jax.device_put(values, jax.devices(platform)[int(index or 0)])
    if run(x).unsafe_buffer_pointer() == x.unsafe_buffer_pointer():
        raise RuntimeError("this JAX returns the same buffer instead of a copy")
    return x


def run(x: jax.Array) -> jax.Array:
    out: jax.Array = copy(x)
    return out
