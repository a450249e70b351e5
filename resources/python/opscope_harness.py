"""Loads and times scripts for Opscope, which sends one request as JSON on each line and waits for the reply.

Arguments: the framework, the device, the number of threads, and for the framework "python" the user's file.
"""

from __future__ import annotations

import concurrent.futures
import faulthandler
import gc
import importlib.machinery
import importlib.util
import itertools
import json
import os
import resource
import select
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO

import opscope_adapters
import opscope_placement

FOLDER = Path(__file__).parent
Message = dict[str, Any]


def load_module(name: str, path: Path) -> ModuleType:
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    for function in ("setup", "run"):
        if not callable(getattr(module, function, None)):
            raise TypeError(f"{path.name} has to define the functions setup and run, but has no {function}")
    return module


class Harness:
    """Each public method answers the request of its name."""

    def __init__(self, adapter: opscope_adapters.Adapter, own_file: Path | None) -> None:
        self.adapter = adapter
        self.own_file = own_file
        self.path = own_file or FOLDER
        self.module: ModuleType | None = None
        self.function: Callable[..., object] = print
        self.arguments: tuple[Any, ...] = ()
        self.wait: Callable[[Any], object] | None = None
        self.result: Any = None

    def load(self, script: str, params: Message, from_host: bool) -> Message:
        if self.own_file is None:
            self.adapter.reset()
            self.path = FOLDER / f"{script}.py"
            self.module = load_module(script, self.path)
        elif self.module is None:
            sys.path.insert(0, str(self.own_file.parent))
            name = self.own_file.stem
            self.module = load_module("own_function" if name in sys.modules else name, self.own_file)
        inputs = self.module.setup(**params)
        self.arguments = inputs if isinstance(inputs, tuple) else () if inputs is None else (inputs,)
        self.function = self.module.run
        if from_host and self.adapter.gpu is not None:
            self.arguments = tuple(map(self.adapter.to_host, self.arguments))
            self.function = self._run_from_host
        if wait := self.adapter.waiter(self.arguments):
            wait(self.arguments)
        return {}

    def _run_from_host(self, *arrays: Any) -> object:
        assert self.module is not None
        result = self.module.run(*map(self.adapter.to_device, arrays))
        for leaf in opscope_adapters.leaves(result):
            if self.adapter.rows(leaf) is None:
                self.adapter.to_host(leaf)
        return result

    def first_call(self) -> Message:
        start = time.perf_counter_ns()
        self.result = self.function(*self.arguments)
        self.wait = self.adapter.waiter(self.result)
        if self.wait is not None:
            self.wait(self.result)
        return {"ns": time.perf_counter_ns() - start}

    def _time(self, calls: int) -> int:
        function, arguments, wait = self.function, self.arguments, self.wait
        repeats = itertools.repeat(None, calls)
        start = time.perf_counter_ns()
        if wait is None:
            for _ in repeats:
                function(*arguments)
        else:
            for _ in repeats:
                wait(function(*arguments))
        return time.perf_counter_ns() - start

    def time(self, calls: int, samples: int) -> Message:
        self.result = None
        faults = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
        processor_ns = time.process_time_ns()
        batches = [self._time(calls) for _ in range(samples)]
        return {
            "batches_ns": batches,
            "processor_ns": time.process_time_ns() - processor_ns,
            "page_faults": resource.getrusage(resource.RUSAGE_SELF).ru_minflt - faults,
        }

    def outputs(self, count: int) -> Message:
        """Writes the first call's outputs to files, and describes them. A ragged one without rows has no type."""
        numpy = importlib.import_module("numpy")
        described: list[Message | None] = []
        for index, output in enumerate([self.result] if count == 1 else self.result):
            rows = self.adapter.rows(output)
            if rows is not None and not rows:
                described.append(None)
                continue
            lengths = [len(row) for row in rows or []]
            if rows is None:
                array = self.adapter.to_host(output)
            elif len(set(lengths)) == 1:
                array, lengths = numpy.stack([self.adapter.to_host(row) for row in rows]), []
            else:
                array = numpy.concatenate([self.adapter.to_host(row) for row in rows])
            array.tofile(FOLDER / f"output{index}")
            described.append({"dtype": array.dtype.name, "shape": array.shape, "row_lengths": lengths})
        return {"outputs": described}

    def placement(self) -> Message:
        """In place of a first call."""
        return {"ops": opscope_placement.placements_during(self.first_call)}

    def unload(self) -> Message:
        self.function, self.arguments, self.result = print, (), None
        if self.own_file is None and self.module is not None:
            for value in vars(self.module).values():
                if isinstance(value, concurrent.futures.Executor):
                    value.shutdown()
            del sys.modules[self.module.__name__]
            self.module = None
        gc.collect()
        return {}


def describe(error: BaseException, script: Path) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(script)]
    text = "".join(traceback.format_exception_only(type(error), error)).replace(str(FOLDER) + os.sep, "")
    return f"line {lines[-1]}: {text}" if lines else text


def end_with_opscope(socket: int) -> None:
    """Leaves a process that ends this one, and all that it starts, once Opscope is gone in whatever way."""
    parent = os.getpid()  # It may have crashed by the time that the child first runs.
    if os.fork() == 0:
        poll = select.poll()
        poll.register(socket, select.POLLRDHUP)
        # It holds the socket open, so it must not outlast a crash.
        while not poll.poll(200) and os.getppid() == parent:
            pass
        os.killpg(0, signal.SIGKILL)


def take_standard_streams() -> tuple[TextIO, TextIO]:
    """What a script prints goes to a log, and must not pass for a reply."""
    requests, replies = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    log = os.open(FOLDER / "log", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(log, 1)
    os.dup2(log, 2)
    faulthandler.enable(all_threads=False)
    return requests, replies


def main() -> None:
    framework, device, threads, *own_file = sys.argv[1:]
    sys.argv = own_file or [""]
    sys.dont_write_bytecode = True
    requests, replies = take_standard_streams()
    end_with_opscope(requests.fileno())

    def reply(message: Message) -> None:
        print("\nopscope: " + json.dumps(message), file=replies, flush=True)

    try:
        adapter = opscope_adapters.adapter_for(framework, device, int(threads))
    except opscope_adapters.UnavailableError as error:
        return reply({"unavailable": str(error)})
    except Exception as error:
        return reply({"error": describe(error, FOLDER)})
    reply({})
    harness = Harness(adapter, Path(own_file[0]) if own_file else None)
    if framework.startswith(("tensorflow", "pipefunc")):
        # What they leave there then goes with the folder, even after a kill.
        tempfile.tempdir = str(FOLDER)
    with adapter.scope():
        for line in requests:
            request = json.loads(line)
            try:
                reply(getattr(harness, request.pop("do"))(**request))
            except MemoryError:
                reply({"unavailable": "the machine has too little memory"})
            except (Exception, SystemExit) as error:
                reply({"error": describe(error, harness.path)})


if __name__ == "__main__":
    main()
