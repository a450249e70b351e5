"""peer_device.py FRAMEWORK DEVICE prints, as JSON, the framework's name for the device or its obstacle."""

from __future__ import annotations

import importlib
import json
import os
import sys


def model_of(framework: str, device: str) -> str:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    module = importlib.import_module(framework)
    platform, _, index = device.partition(":")
    if framework == "jax":
        return str(module.devices(platform)[int(index or 0)].device_kind)
    return "cpu" if platform == "cpu" else str(module.cuda.get_device_name(int(index)))


if __name__ == "__main__":
    try:
        answer = {"model": model_of(sys.argv[1], sys.argv[2])}
    except Exception as error:
        answer = {"obstacle": " ".join(str(error).split()) or type(error).__name__}
    print("\n" + json.dumps(answer))
