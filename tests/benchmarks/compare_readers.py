"""Compares Opscope's readers with pandas and tf.data on the same files, and checks that a stream's memory is flat.

Run it with a Python that has pandas and tensorflow-cpu. It needs 1.3 GB in the folder for temporary files.
"""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

REPEATS = 3
BATCH = 4096
CSV_COLUMNS = 8
FEATURE_LENGTH = 16
FEATURES: list[dict[str, Any]] = [
    {"name": "x", "dtype": "float32", "shape": [FEATURE_LENGTH]},
    {"name": "label", "dtype": "int64", "shape": []},
]

# Reads a whole file, and gives the number of its records.
Reader = Callable[[Path], int]


def write_workload(data: Path) -> Path:
    """A pipeline that batches the file's records, and counts and sums them."""
    is_csv = data.suffix == ".csv"
    source: dict[str, Any] = {"op": "data.csv"} if is_csv else {"op": "data.tfrecord", "features": FEATURES}
    body = {
        "args": ["count", "total", "x"] + ([] if is_csv else ["label"]),
        "nodes": [
            {"id": "more", "op": "expr", "text": "count + len(x)"},
            {"id": "larger", "op": "expr", "text": "total + sum(x)"},
        ],
        "outputs": ["more", "larger"],
    }
    nodes = [
        {"id": "records", "path": data.name, **source},
        {"id": "batches", "op": "data.batch", "inputs": ["records"], "size": BATCH},
        {"id": "y", "op": "data.reduce", "inputs": ["batches", 0, 0.0], "body": body},
    ]
    workload = data.with_suffix(".json")
    workload.write_text(json.dumps({"format": 1, "nodes": nodes, "outputs": ["y.0", "y.1"]}))
    return workload


def count_with_opscope(programs: Path, data: Path) -> int:
    output = subprocess.check_output([programs / "opscope-cli", "eval", write_workload(data)])
    return int(json.loads(output)["outputs"][0]["values"][0])


def peak_memory_mb(programs: Path, data: Path) -> float:
    """Follows VmHWM, because a child's ru_maxrss starts from the memory of the process that forked it."""
    peak_kib = 0
    with subprocess.Popen([programs / "opscope-cli", "eval", write_workload(data)], stdout=subprocess.DEVNULL) as child:
        while child.poll() is None:
            for line in Path(f"/proc/{child.pid}/status").read_text().splitlines():
                if line.startswith("VmHWM:"):
                    peak_kib = int(line.split()[1])
            time.sleep(0.002)
    if child.returncode != 0:
        sys.exit(f"opscope-cli failed on {data}")
    return peak_kib * 1024 / 1e6


def measure_bare_readers(programs: Path, folder: Path) -> dict[str, Any]:
    """Has opscope-bench write the files and read them. Gives its median for each benchmark."""
    flags = ["filter=read(Csv|TfRecord)File", "format=json", f"repetitions={REPEATS}"]
    output = subprocess.check_output(
        [programs / "opscope-bench", *(f"--benchmark_{flag}" for flag in flags)],
        env={**os.environ, "OPSCOPE_BENCH_DATA": str(folder)},
    )
    runs = json.loads(output)["benchmarks"]
    return {run["name"].split("/")[0]: run for run in runs if run.get("aggregate_name") == "median"}


def peer_readers() -> tuple[dict[str, Reader], dict[str, Reader]]:
    """For CSV and for TFRecord. They are imported by name, so that the linters run without them."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    pandas = importlib.import_module("pandas")
    tf = importlib.import_module("tensorflow")

    def count(batches: Any) -> int:
        return int(batches.reduce(0, lambda total, batch: total + tf.shape(batch[0])[0]))

    def csv_dataset(data: Path) -> int:
        return count(tf.data.experimental.CsvDataset(str(data), [tf.float32] * CSV_COLUMNS, header=True).batch(BATCH))

    def record_dataset(data: Path) -> int:
        spec = {feature["name"]: tf.io.FixedLenFeature(feature["shape"], feature["dtype"]) for feature in FEATURES}
        batches = tf.data.TFRecordDataset(str(data)).batch(BATCH)
        return count(batches.map(lambda batch: tuple(tf.io.parse_example(batch, spec).values())))

    return (
        {
            f"pandas {pandas.__version__} read_csv": lambda data: len(pandas.read_csv(data, dtype="float32")),
            f"tf.data {tf.__version__} CsvDataset, batch": csv_dataset,
        },
        {f"tf.data {tf.__version__} TFRecordDataset, batch, parse": record_dataset},
    )


def print_rates(data: Path, bare: dict[str, Any], readers: dict[str, Reader]) -> None:
    megabytes = data.stat().st_size / 1e6
    records = round(bare["records"])
    print(f"\n{data.name}: {megabytes:.0f} MB, {records} records, median of {REPEATS}")
    print(f"  {'Opscope, the reader alone':<50}{bare['bytes_per_second'] / 1e6:7.0f} MB/s")
    for name, read in readers.items():
        seconds = []
        for _ in range(REPEATS):
            start = time.perf_counter()
            if read(data) != records:
                sys.exit(f"{name} gave another number of records")
            seconds.append(time.perf_counter() - start)
        print(f"  {name:<50}{megabytes / statistics.median(seconds):7.0f} MB/s", flush=True)


def check_memory(programs: Path, small: Path) -> bool:
    header, rows = small.read_bytes().split(b"\n", 1)
    large = small.with_name("large.csv")
    with large.open("wb") as file:
        file.writelines([header + b"\n"] + [rows] * 10)
    peaks = [peak_memory_mb(programs, data) for data in (small, large)]
    for data, peak in zip((small, large), peaks):
        print(f"Peak resident memory on a CSV of {data.stat().st_size / 1e6:.0f} MB: {peak:.1f} MB")
    large.unlink()
    is_flat = max(peaks) <= 1.1 * min(peaks)
    print(f"{'met' if is_flat else 'MISSED'} (target: the same within 10%)", flush=True)
    return is_flat


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of opscope-cli and opscope-bench")
    programs: Path = parser.parse_args().programs.resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bare = measure_bare_readers(programs, folder)
        is_flat = check_memory(programs, folder / "rows.csv")
        whole: dict[str, Reader] = {"opscope-cli eval, batch, reduce": lambda data: count_with_opscope(programs, data)}
        csv_peers, record_peers = peer_readers()
        print_rates(folder / "rows.csv", bare["readCsvFile"], whole | csv_peers)
        print_rates(folder / "examples.tfrecord", bare["readTfRecordFile"], whole | record_peers)
    return 0 if is_flat else 1


if __name__ == "__main__":
    sys.exit(main())
