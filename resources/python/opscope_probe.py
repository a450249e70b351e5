"""Prints the versions of Python and of the packages named as arguments, without importing them."""

import importlib.metadata
import importlib.util
import json
import platform
import sys


def version_of(module: str) -> "str | None":
    spec = importlib.util.find_spec(module)
    if spec is None or spec.origin is None:
        return None
    for distribution in (module, module + "-cpu", "tf-nightly" if module == "tensorflow" else module):
        try:
            return importlib.metadata.version(distribution)
        except importlib.metadata.PackageNotFoundError:
            continue
    return "unknown"


if __name__ == "__main__":
    versions = {module: version_of(module) for module in sys.argv[1:]}
    print("opscope: " + json.dumps({"python": platform.python_version(), **versions}))
