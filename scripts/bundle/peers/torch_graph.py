"""The ops of chain.json, replayed from a torch.cuda.CUDAGraph. A file for `opscope-cli run --function`."""

from __future__ import annotations

import torch


def chain(ops: int, x: torch.Tensor, a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    for _ in range(ops // 2):
        x = x * a + b
    return x


def setup(width: int, ops: int, target: str) -> tuple[torch.cuda.CUDAGraph, torch.Tensor, list[torch.Tensor]]:
    # Opscope waits for the current device.
    torch.cuda.set_device(target)
    inputs = [torch.rand(width, device=target) for _ in range(3)]

    # PyTorch asks for a warm-up on a side stream before a capture.
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            chain(ops, *inputs)
    torch.cuda.current_stream().wait_stream(side)

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        output = chain(ops, *inputs)

    # Opscope does not check a function's outputs, and an empty graph would look fast.
    for tensor in inputs:
        tensor.uniform_()
    graph.replay()
    if not torch.allclose(output, chain(ops, *inputs)):
        raise RuntimeError("the replayed graph does not give the chain's result")
    return graph, output, inputs


def run(graph: torch.cuda.CUDAGraph, output: torch.Tensor, _inputs: list[torch.Tensor]) -> torch.Tensor:
    """Takes the inputs to keep them alive, as the graph holds only their addresses."""
    graph.replay()
    return output
