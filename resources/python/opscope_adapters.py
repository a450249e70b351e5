"""What the harness has to know of each framework: its threads, its devices, and how to wait for it."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
from collections.abc import Callable
from typing import Any


class UnavailableError(Exception):
    """The framework cannot run here as asked."""


def leaves(value: Any) -> list[Any]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, (list, tuple)):
        return [leaf for item in value for leaf in leaves(item)]
    return [value]


def wait_for_jax(result: Any) -> None:
    if hasattr(result, "block_until_ready"):
        result.block_until_ready()
    else:
        sys.modules["jax"].block_until_ready(result)


class Adapter:
    """Serves NumPy and pipefunc, which finish their work before they return."""

    def __init__(self, gpu: int | None, threads: int) -> None:
        self.gpu = gpu

    def scope(self) -> contextlib.AbstractContextManager[Any]:
        """Holds while a script is loaded and called."""
        return contextlib.nullcontext()

    def reset(self) -> None:
        """Undoes what the last script has set for the whole process."""

    def waiter(self, result: Any) -> Callable[[Any], object] | None:
        """What waits until a result like this one is complete, if anything has to."""
        return None

    def to_host(self, tensor: Any) -> Any:
        return importlib.import_module("numpy").asarray(tensor)

    def to_device(self, array: Any) -> Any:
        return array

    def rows(self, output: Any) -> list[Any] | None:
        """Those of a ragged output."""
        return output if isinstance(output, list) else None


class TensorFlow(Adapter):
    def __init__(self, gpu: int | None, threads: int) -> None:
        super().__init__(gpu, threads)
        os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
        self.tf = importlib.import_module("tensorflow")
        self.tf.config.threading.set_intra_op_parallelism_threads(threads)
        self.tf.config.threading.set_inter_op_parallelism_threads(threads)
        self.gpus = len(self.tf.config.list_physical_devices("GPU"))
        if gpu is not None and gpu >= self.gpus:
            raise UnavailableError(f"this TensorFlow does not see cuda:{gpu}")

    def scope(self) -> contextlib.AbstractContextManager[Any]:
        if self.gpus == 0:
            return contextlib.nullcontext()
        scope: contextlib.AbstractContextManager[Any] = self.tf.device(
            "/CPU:0" if self.gpu is None else f"/GPU:{self.gpu}"
        )
        return scope

    def waiter(self, result: Any) -> Callable[[Any], object] | None:
        if self.gpu is None and not any("GPU" in getattr(leaf, "device", "") for leaf in leaves(result)):
            return None
        return lambda _: self.tf.test.experimental.sync_devices()

    def to_device(self, array: Any) -> Any:
        return self.tf.identity(array)

    def rows(self, output: Any) -> list[Any] | None:
        if isinstance(output, self.tf.RaggedTensor):
            values = output.values.to_tensor() if output.ragged_rank > 1 else output.values
            splits = output.row_splits.numpy()
            values = values.numpy()
            return [values[start:stop] for start, stop in zip(splits, splits[1:])]
        return super().rows(output)


class LoggingTensorFlow(TensorFlow):
    """Says where it puts each op. That is slow, and cannot be switched on or off once an op has run."""

    def __init__(self, gpu: int | None, threads: int) -> None:
        os.environ["TF_CPP_MIN_LOG_LEVEL"] = "0"
        super().__init__(gpu, threads)
        self.tf.debugging.set_log_device_placement(True)


class Jax(Adapter):
    def __init__(self, gpu: int | None, threads: int) -> None:
        super().__init__(gpu, threads)
        # XLA has no setting for its threads, but starts one for each core that it may use.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        if gpu is None:
            os.environ["JAX_PLATFORMS"] = "cpu"
        self.jax = importlib.import_module("jax")
        try:
            self.device = self.jax.devices("cpu" if gpu is None else "cuda")[gpu or 0]
        except (RuntimeError, IndexError) as error:
            raise UnavailableError(f"this JAX does not see cuda:{gpu}") from error
        if self.device != self.jax.devices()[0]:
            self.jax.config.update("jax_default_device", self.device)

    def reset(self) -> None:
        self.jax.config.update("jax_enable_x64", False)

    def waiter(self, result: Any) -> Callable[[Any], object] | None:
        return wait_for_jax

    def to_device(self, array: Any) -> Any:
        return self.jax.device_put(array, self.device)


class Torch(Adapter):
    def __init__(self, gpu: int | None, threads: int) -> None:
        super().__init__(gpu, threads)
        # A pool of compilers would go on working while the first calls are timed.
        os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
        self.torch = importlib.import_module("torch")
        self.torch.set_num_threads(threads)
        if gpu is not None and gpu >= self.torch.cuda.device_count():
            raise UnavailableError(f"this PyTorch does not see cuda:{gpu}")

    def reset(self) -> None:
        # After a few versions of one function, such as vmap's own, the compiler would run it eagerly.
        if "torch._dynamo" in sys.modules:
            self.torch.compiler.reset()

    def waiter(self, result: Any) -> Callable[[Any], object] | None:
        return None if self.gpu is None else lambda _: self.torch.cuda.synchronize(self.gpu)

    def to_host(self, tensor: Any) -> Any:
        return tensor.cpu().numpy()

    def to_device(self, array: Any) -> Any:
        return self.torch.as_tensor(array, device=f"cuda:{self.gpu}")


class OwnFunction(Adapter):
    """A user's function may use any framework, so this waits for those that it has started."""

    def waiter(self, result: Any) -> Callable[[Any], object] | None:
        waits: list[Callable[[Any], object]] = []
        if "jax" in sys.modules:
            waits.append(wait_for_jax)
        torch = sys.modules.get("torch")
        if torch is not None and torch.cuda.is_initialized():
            waits.append(lambda _: torch.cuda.synchronize())
        tf = sys.modules.get("tensorflow")
        if tf is not None and tf.config.list_logical_devices("GPU"):
            waits.append(lambda _: tf.test.experimental.sync_devices())
        if len(waits) > 1:
            return lambda each: [wait(each) for wait in waits]
        return waits[0] if waits else None


ADAPTERS: dict[str, type[Adapter]] = {
    "tensorflow": TensorFlow,
    "tensorflow_log": LoggingTensorFlow,
    "jax": Jax,
    "torch": Torch,
    "python": OwnFunction,
}


def adapter_for(framework: str, device: str, threads: int) -> Adapter:
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = str(threads)
    gpu = int(device.partition(":")[2]) if device.startswith("cuda:") else None
    return ADAPTERS.get(framework, Adapter)(gpu, threads)
