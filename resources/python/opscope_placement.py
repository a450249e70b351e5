"""Reads TensorFlow's own log of the device on which it puts each op."""

from __future__ import annotations

import collections
import os
import re
import tempfile
from collections.abc import Callable, Iterable

DEVICE = r"\S*/device:(?P<kind>[A-Z_]+):(?P<number>\d+)"
EXECUTED = re.compile(r"\] Executing op (?P<op>\S+) in device " + DEVICE)
PLACED = re.compile(r"placer\.cc:\d+\] (?P<node>\S+): \((?P<op>\w+)\): " + DEVICE)
# These only mark the ends of a function.
PLUMBING = {"_Arg", "_Retval", "_DeviceArg", "_DeviceRetval", "NoOp"}


def device_of(match: re.Match[str]) -> str:
    return f"cuda:{match['number']}" if "GPU" in match["kind"] else "cpu"


def placements(log: Iterable[str]) -> list[dict[str, object]]:
    """One row for each op and device: how often it was run eagerly, and how many nodes of graphs it has there."""
    runs: collections.Counter[tuple[str, str]] = collections.Counter()
    nodes: collections.Counter[tuple[str, str]] = collections.Counter()
    for line in log:
        if match := EXECUTED.search(line):
            runs[re.sub(r"^__inference_(.*)_\d+$", r"function \1", match["op"]), device_of(match)] += 1
        elif (match := PLACED.search(line)) and match["op"] not in PLUMBING:
            nodes[match["op"], device_of(match)] += 1
    # An eager op is placed as a graph of its own too.
    return [
        {"op": op, "device": device, "runs": runs[op, device], "nodes": 0 if runs[op, device] else nodes[op, device]}
        for op, device in {**runs, **nodes}
    ]


def placements_during(call: Callable[[], object]) -> list[dict[str, object]]:
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        standard_error = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            call()
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)
        log.seek(0)
        return placements(log)
