"""Functions that an emitted script gets a copy of, if it names them. None may call another."""

import time
from typing import Callable

import numpy as np
import tensorflow as tf
import torch


def uniform(shape: list[int], seed: int, dtype: type) -> np.ndarray:
    """Random numbers in [0, 1) from SplitMix64, the same as Opscope's."""
    bits = np.arange(1, np.prod(shape, dtype=int) + 1, dtype=np.uint64) * 0x9E3779B97F4A7C15 + seed
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    digits = np.finfo(dtype).nmant + 1
    return np.ldexp(((bits ^ (bits >> 31)) >> (64 - digits)).astype(dtype), -digits).reshape(shape)


def spin(x: object, us: float) -> object:
    end = time.perf_counter() + us / 1e6
    while time.perf_counter() < end:
        pass
    return x


def sleep(x: object, us: float) -> object:
    time.sleep(us / 1e6)
    return x


def stack_or(rows: list[object], stack: Callable[..., object], empty: object) -> object:
    return stack(rows) if rows else empty


def as_array(results: np.ndarray, dtype: type) -> np.ndarray:
    """pipefunc keeps the results of a mapspec as Python objects."""
    return np.array(results.tolist(), dtype)


def first_batch(batches: tf.data.Dataset, empty: object) -> object:
    return batches.reduce(empty, lambda _, batch: batch)


def updated(x: np.ndarray, index: np.ndarray, value: np.ndarray) -> np.ndarray:
    x = x.copy()
    x[index] = value
    return x


def conv2d(x: np.ndarray, w: np.ndarray, stride: int, pads: list[list[int]]) -> np.ndarray:
    x = np.pad(x, [[0, 0]] * (x.ndim - 3) + pads + [[0, 0]])
    windows = np.lib.stride_tricks.sliding_window_view(x, w.shape[:2], axis=(-3, -2))
    return np.tensordot(windows[..., ::stride, ::stride, :, :, :], w, ([-2, -1, -3], [0, 1, 2]))


def conv2d_nhwc(x: torch.Tensor, w: torch.Tensor, stride: int, pads: list[list[int]]) -> torch.Tensor:
    x = torch.nn.functional.pad(x.movedim(-1, -3), pads[1] + pads[0])
    return torch.conv2d(x, w.permute(3, 2, 0, 1), stride=stride).movedim(-3, -1)


def expand_like(x: np.ndarray, other: np.ndarray, rank: int) -> np.ndarray:
    return np.broadcast_to(x, np.broadcast_shapes(x.shape[:rank], other.shape[:rank]) + x.shape[rank:])


def gather_each(x: np.ndarray, index: np.ndarray, rank: int) -> np.ndarray:
    """x[index] for each position on the first `rank` axes of both."""
    rows = np.indices(x.shape[:rank] + (1,) * (index.ndim - rank), sparse=True)[:rank]
    return x[(*rows, index)]


def updated_each(x: np.ndarray, index: np.ndarray, value: np.ndarray, rank: int) -> np.ndarray:
    """x with x[index] replaced, for each position on the first `rank` axes of all three."""
    rows = np.broadcast_shapes(x.shape[:rank], index.shape, value.shape[:rank])
    value = np.expand_dims(value, tuple(range(rank, rank + x.ndim - 1 - value.ndim)))
    x = np.broadcast_to(x, rows + x.shape[rank:]).copy()
    x[(*np.indices(rows, sparse=True), index)] = value
    return x


def while_each(
    test: Callable[..., np.ndarray], step: Callable[..., tuple[np.ndarray]], values: list[np.ndarray]
) -> list[np.ndarray]:
    """Steps each row of the values for as long as its own test holds."""
    values = [value.copy() for value in values]
    rows = np.arange(len(values[0]))
    while rows.size and (rows := rows[test(*(value[rows] for value in values))]).size:
        for value, new in zip(values, step(*(value[rows] for value in values))):
            value[rows] = new
    return values


def cond_each(
    test: np.ndarray, branches: list[Callable[..., tuple[np.ndarray]]], values: list[np.ndarray]
) -> list[np.ndarray]:
    """Gives each row of the values to the branch that its own test chooses."""
    groups = np.flatnonzero(test), np.flatnonzero(~test)
    parts = [branch(*(value[rows] for value in values)) for branch, rows in zip(branches, groups) if rows.size]
    order = np.argsort(np.concatenate(groups))
    return [np.concatenate(outputs)[order] for outputs in zip(*parts)]
