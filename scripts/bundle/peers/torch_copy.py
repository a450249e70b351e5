"""A copy within one device, in PyTorch. A file for `opscope-cli run --function`."""

from __future__ import annotations

import torch


def setup(n: int, width: int, target: str) -> tuple[torch.Tensor, torch.Tensor]:
    if target != "cpu":
        # Opscope waits for the current device.
        torch.cuda.set_device(target)
    x = torch.rand(n, width, dtype=torch.float32, device=target)
    return x, torch.zeros_like(x)


def run(x: torch.Tensor, out: torch.Tensor) -> torch.Tensor:
    return out.copy_(x)
