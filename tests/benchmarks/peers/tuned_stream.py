"""The two stream benchmarks in tf.data, each with the settings that are fastest on this machine."""

import itertools
import time
from collections.abc import Callable
from typing import Any

import tensorflow as tf

GROUP = 100


def mapped(n: int, parallel: int | None) -> Any:
    return tf.data.Dataset.range(n).map(lambda number: number * 2 + 1, num_parallel_calls=parallel)


def flattened(n: int, parallel: int | None) -> Any:
    def members(group: Any) -> Any:
        return tf.data.Dataset.range(group * GROUP, group * GROUP + GROUP)

    groups = tf.data.Dataset.range(n // GROUP)
    if parallel is None:
        return groups.flat_map(members)
    return groups.interleave(members, block_length=GROUP, num_parallel_calls=parallel)


def reader(dataset: Any, n: int, tunes: bool, has_own_pool: bool) -> Callable[[], Any]:
    options = tf.data.Options()
    options.autotune.enabled = tunes
    options.experimental_optimization.apply_default_optimizations = tunes
    if has_own_pool:
        options.threading.private_threadpool_size = 1
        options.threading.max_intra_op_parallelism = 1
    whole = dataset.batch(n).with_options(options)
    read: Callable[[], Any] = tf.function(lambda: whole.get_single_element())
    return read


def seconds(read: Callable[[], Any]) -> float:
    start = time.perf_counter()
    read()
    return time.perf_counter() - start


FASTEST: dict[tuple[int, bool], Callable[[], Any]] = {}


def setup(n: int, flattens: bool) -> tuple[Callable[[], Any]]:
    if (n, flattens) not in FASTEST:
        pipeline = flattened if flattens else mapped
        settings = itertools.product([None, tf.data.AUTOTUNE], [False, True], [False, True])
        readers = [reader(pipeline(n, parallel), n, tunes, has_own_pool) for parallel, tunes, has_own_pool in settings]
        FASTEST[n, flattens] = min(readers, key=lambda read: min(seconds(read) for _ in range(3)))
        expected = range(n) if flattens else range(1, 2 * n, 2)
        if FASTEST[n, flattens]().numpy().tolist() != list(expected):
            raise RuntimeError("the fastest settings give other elements than the benchmark's")
    return (FASTEST[n, flattens],)


def run(read: Callable[[], Any]) -> Any:
    return read()
