"""Measures launch cost, graph replay and fused bandwidth on one device, in Opscope, PyTorch and JAX.

The times are those of `opscope-cli run`. This only chooses the series, divides and prints.
"""

from __future__ import annotations

import argparse
import json
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent
CLI = FOLDER.parent / "bin" / "opscope-cli"
TITLES = {"torch": "PyTorch", "jax": "JAX"}
# Other flags of `run` would change what is compared.
PASSED_ON = ("rounds", "max-rounds", "budget", "precision", "threads", "memory-cap", "timeline-events", "tag", "notes")
LONGEST_IMPORT_S = 300
FLOAT32_BYTES = 4

Json = dict[str, Any]


class CliError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def ask(*arguments: str) -> Json:
    done = subprocess.run([str(CLI), *arguments, "--json"], capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        said = " ".join(done.stderr.split()).removeprefix("opscope-cli: ")
        raise CliError(done.returncode, said or f"`opscope-cli {arguments[0]}` ended with status {done.returncode}")
    answer: Json = json.loads(done.stdout)
    return answer


def run_session(arguments: list[str]) -> Json:
    stops: list[int] = []
    with subprocess.Popen([str(CLI), "run", *arguments, "--json"], stdout=subprocess.PIPE) as process:

        def stop(number: int, _frame: object) -> None:
            # The run is left to close its session.
            stops.append(number)
            process.terminate()

        before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
        output = process.communicate()[0]
        for number, handler in before.items():
            signal.signal(number, handler)
    if stops:
        raise CliError(128 + stops[0], "interrupted")
    # Status 1 still gives a session, in which some points have failed.
    if process.returncode not in (0, 1) or not output.strip():
        raise CliError(max(process.returncode, 1), f"`opscope-cli run` ended with status {process.returncode}")
    session: Json = json.loads(output)
    return session


@dataclass
class Peers:
    python: str = ""
    python_version: str = ""
    usable: dict[str, str] = field(default_factory=dict)
    obstacles: dict[str, str] = field(default_factory=dict)


def probe(python: str, framework: str, device: str) -> Json:
    """An installed framework may be built without CUDA."""
    command = [python, str(FOLDER / "peer_device.py"), framework, device]
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=LONGEST_IMPORT_S)
    except subprocess.TimeoutExpired:
        return {"obstacle": f"it did not start in {LONGEST_IMPORT_S} s"}
    answers = [line for line in done.stdout.splitlines() if line.startswith(('{"model"', '{"obstacle"'))]
    answer: Json = json.loads(answers[-1]) if answers else {"obstacle": f"Python ended with status {done.returncode}"}
    return answer


def find_peers(python: str | None, device: str) -> Peers:
    if device.startswith("opencl:"):
        return Peers(obstacles={name: f"{title} does not run on OpenCL" for name, title in TITLES.items()})
    try:
        survey = ask("frameworks", *(["--python", python] if python else []))
    except CliError as error:
        return Peers(obstacles=dict.fromkeys(TITLES, str(error)))
    peers = Peers(survey["python"], survey["python_version"])
    listed = {framework["name"]: framework for framework in survey["frameworks"]}
    for name, title in TITLES.items():
        if listed[name]["obstacle"]:
            peers.obstacles[name] = listed[name]["obstacle"]
            continue
        release, answer = f"{title} {listed[name]['version']}", probe(peers.python, name, device)
        if "model" in answer:
            peers.usable[name] = f"{release}, on {answer['model']}"
        else:
            peers.obstacles[name] = f"{release} cannot use {device}: {answer['obstacle']}"
    return peers


@dataclass(frozen=True)
class Series:
    label: str
    name: str
    obstacle: str = ""


@dataclass(frozen=True)
class Result:
    """Has a timed point, or else a reason."""

    label: str
    point: Json = field(default_factory=dict)
    reason: str = ""


def result_of(series: Series, points: list[Json]) -> Result:
    point = next((each for each in points if each["strategy"] == series.name), None)
    if point is None:
        return Result(series.label, reason=series.obstacle or "the run ended before it")
    if point["status"] != "ok":
        start = "" if point["status"] == "skipped" else f"its status is {point['status']}: "
        return Result(series.label, reason=start + point["reason"])
    if "/" not in series.name and point["device"] != "cpu" and not point["counts"]["launches"]:
        return Result(series.label, reason="its ops fell back to the host")
    if series.name == "replay" and point["counts"]["launches"] != 1:
        return Result(series.label, reason="the chain was not captured as one graph; `show --ops` says why")
    return Result(series.label, point)


def groups_of(session: Json) -> Iterator[list[Json]]:
    """The points that differ only in their series."""
    groups: dict[tuple[int, int], list[Json]] = {}
    for point in session["points"]:
        groups.setdefault((point["params"].get("n", 0), point["threads"]), []).append(point)
    return (groups[key] for key in sorted(groups))


def counted(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def work_of(point: Json) -> tuple[int, str]:
    if point["device"] == "cpu":
        return point["counts"]["kernels"], counted(point["counts"]["kernels"], "kernel", "kernels")
    return point["counts"]["launches"], counted(point["counts"]["launches"], "launch", "launches")


def print_times(results: list[Result], unit: str, convert: Callable[[float], float]) -> None:
    for result in results:
        point = result.point
        if not point:
            print(f"  {result.label:<22} not measured, because {result.reason}")
            continue
        low, high = sorted((convert(point["low_ns"]), convert(point["high_ns"])))
        text = f"{figure(convert(point['median_ns']))} {unit} ({figure(low)} to {figure(high)})"
        print(f"  {result.label:<22} {text}" + ("" if "/" in point["strategy"] else f", {work_of(point)[1]}"))


def print_ratio(ours: Result, peer: Result) -> None:
    start = f"  speed of {ours.label} / {peer.label}:"
    if not ours.point or not peer.point:
        print(f"{start} not measured, because {(peer if ours.point else ours).label} was not")
        return
    overlap = ours.point["low_ns"] <= peer.point["high_ns"] and peer.point["low_ns"] <= ours.point["high_ns"]
    ratio = figure(peer.point["median_ns"] / ours.point["median_ns"])
    print(f"{start} {ratio}" + (" (the intervals overlap)" if overlap else ""))


class Comparison:
    def __init__(self, device: str, peers: Peers, flags: list[str]) -> None:
        self.device, self.peers, self.flags = device, peers, flags
        self.faults: list[str] = []

    def peer(self, framework: str, label: str, name: str) -> Series:
        return Series(f"{TITLES[framework]} {label}", name, self.peers.obstacles.get(framework, ""))

    def measure(self, workload: str, series: list[Series], flags: list[str]) -> Json:
        """One run, so that the rounds of all series are interleaved."""
        names = [each.name for each in series if not each.obstacle]
        arguments = [str(FOLDER / f"{workload}.json"), "--name", f"peers-{workload}", "--device", self.device]
        arguments += ["--set", f"target={self.device}", "--strategy", ",".join(n for n in names if "/" not in n)]
        for name in names:
            framework, _, way = name.partition("/")
            if way:
                arguments += (
                    ["--function", str(FOLDER / f"{way}.py")] if framework == "python" else ["--framework", name]
                )
        if self.peers.usable:
            arguments += ["--python", self.peers.python]
        session = run_session(arguments + flags + self.flags)

        print(f"\n-- {session['workload']}: session {session['session']}, {session['name']}")
        for disturbance in session["disturbances"]:
            print(f"Disturbed: {disturbance['text']}")
        # A framework that fails is no fault of the device's, but results that differ may be.
        if session["status"] != "finished" or any(
            point["status"] == "mismatch" or (point["status"] == "failed" and "/" not in point["strategy"])
            for point in session["points"]
        ):
            self.faults.append(session["name"])
        return session

    def chain(self) -> None:
        captured = self.peer("torch", "CUDAGraph", "python/torch_graph")
        if not self.device.startswith("cuda:"):
            captured = Series(captured.label, captured.name, f"{self.device} is no CUDA device")
        series = [Series(f"Opscope {name}", name) for name in ("eager", "graph", "replay", "fused")]
        series += [self.peer("torch", "eager", "torch/for_loop"), self.peer("jax", "eager", "jax/for_loop")]
        series += [captured, self.peer("jax", "jit", "jax/jit")]

        for points in groups_of(self.measure("chain", series, [])):
            eager, graph, replay, fused, torch, jax, torch_graph, jit = (result_of(each, points) for each in series)
            threads = counted(points[0]["threads"], "thread", "threads")
            ops = next((work_of(each.point)[0] for each in (eager, graph) if each.point), 0)
            if ops == 0:
                print(f"\nLaunch cost: not measured, because Opscope could not count the launches: {eager.reason}")
            else:
                print(f"\nLaunch cost: the time of a call over its {ops} ops, {threads}")
                if self.device == "cpu":
                    print("The host launches nothing, so this is the cost of dispatching an op.")
                print_times([eager, graph, torch, jax], "us an op", lambda ns: ns / 1e3 / ops)
                for ours in (eager, graph):
                    print_ratio(ours, torch)
                    print_ratio(ours, jax)

            print(f"\nGraph replay: one call of the whole chain, {threads}")
            print(
                "XLA may fuse the chain into one kernel. JAX jit then does the work of Opscope fused, not of a replay."
            )
            print_times([replay, torch_graph, jit, fused], "us", lambda ns: ns / 1e3)
            print_ratio(replay, torch_graph)
            print_ratio(replay, jit)
            print_ratio(fused, jit)

    def bandwidth(self, workload: str, rows: str | None) -> None:
        if "torch" in self.peers.usable:
            copy = self.peer("torch", "copy", "python/torch_copy")
        elif "jax" in self.peers.usable:
            copy = self.peer("jax", "copy", "python/jax_copy")
        else:
            copy = Series("a plain copy", "python/", f"it needs PyTorch or JAX on {self.device}")
        series = [Series("Opscope fused", "fused"), self.peer("torch", "compile", "torch/compile")]
        series += [self.peer("jax", "jit(vmap)", "jax/jit_vmap"), copy]

        for points in groups_of(self.measure(workload, series, ["--sweep", f"n={rows}"] if rows else [])):
            n, width = points[0]["params"]["n"], points[0]["params"]["width"]
            moved = 2 * n * width * FLOAT32_BYTES
            threads = counted(points[0]["threads"], "thread", "threads")
            print(f"\nFused bandwidth: [{n}, {width}] float32, {moved:,} bytes read and written, {threads}")
            fused, *others = (result_of(each, points) for each in series)
            print_times([fused, *others], "GB/s", lambda ns: moved / ns)
            for other in others:
                print_ratio(fused, other)


def choose_device(name: str | None) -> Json:
    devices: list[Json] = ask("devices")["devices"]
    for device in devices:
        if device["name"] == name or (name is None and device["name"] != "cpu"):
            return device
    if name is None:
        raise CliError(1, "this machine has no accelerator; `--device cpu` compares on the host")
    raise CliError(2, f"there is no device '{name}'; there are {', '.join(device['name'] for device in devices)}")


def print_conditions(device: Json, peers: Peers) -> None:
    print(f"Device: {device['name']}, {device['model']}")
    if device["kind"] == "cpu":
        print("This device runs on the processor, so these figures say nothing about a GPU.")
    print(subprocess.run([str(CLI), "--version"], stdout=subprocess.PIPE, text=True).stdout.strip())
    if peers.python:
        print(f"Python {peers.python_version}, {peers.python}")
    for name, title in TITLES.items():
        print(peers.usable.get(name) or f"{title}: not measured, because {peers.obstacles[name]}")
    print("Each call ends with a wait for the device. Brackets hold 95% intervals. Above 1, Opscope is the faster.")


def row_counts(text: str) -> str:
    if not all(count.isdecimal() and int(count) > 0 for count in text.split(",")):
        raise argparse.ArgumentTypeError(f"'{text}' is no list of positive numbers, such as 4096,65536")
    return text


def parse_arguments(words: list[str]) -> tuple[argparse.Namespace, list[str]]:
    """Gives this program's options, and the flags for each run."""
    parser = argparse.ArgumentParser(
        prog="compare-peers.sh",
        usage="%(prog)s [--device NAME] [--python PATH] [--rows A,B] [--db FILE] [-- FLAGS]",
        description="Measures launch cost, graph replay and fused bandwidth in Opscope, PyTorch and JAX.",
        epilog="Of the FLAGS, each `opscope-cli run` gets --" + ", --".join(PASSED_ON) + ".",
        allow_abbrev=False,
    )
    parser.add_argument("--device", metavar="NAME", help="the device (default: the first accelerator)")
    parser.add_argument("--python", metavar="PATH", help="the Python that has the frameworks (default: the active one)")
    parser.add_argument("--rows", metavar="A,B", type=row_counts, help="sizes for bandwidth (default: 1048576,8388608)")
    parser.add_argument("--db", metavar="FILE", help="the database (default: that of opscope-cli)")
    end = words.index("--") if "--" in words else len(words)
    options = parser.parse_args(words[:end])

    flag_parser = argparse.ArgumentParser(prog=parser.prog, usage=parser.usage, add_help=False, allow_abbrev=False)
    for name in PASSED_ON:
        flag_parser.add_argument(f"--{name}", dest=name, action="append", default=[])
    known, others = flag_parser.parse_known_args(words[end + 1 :])
    if others:
        print(f"The comparison leaves out these flags: {' '.join(others)}")
    flags = [f"--{name}={value}" for name, values in vars(known).items() for value in values]
    return options, flags + (["--db", options.db] if options.db else [])


def main() -> int:
    options, flags = parse_arguments(sys.argv[1:])
    try:
        device = choose_device(options.device)
        peers = find_peers(options.python, device["name"])
        print_conditions(device, peers)
        comparison = Comparison(device["name"], peers, flags)
        comparison.chain()
        for workload in ("affine", "normalize"):
            comparison.bandwidth(workload, options.rows)
        if comparison.faults:
            raise CliError(1, f"Opscope failed, or results differed, in {', '.join(comparison.faults)}")
    except CliError as error:
        print(f"compare-peers.sh: {error}", file=sys.stderr)
        return error.status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0


if __name__ == "__main__":
    sys.exit(main())
