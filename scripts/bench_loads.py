"""Measure the daemon's memory under loads that press on its bounds, each at its usual size and at ten times that.

It fails if the peak RSS is over the cache and 100 MiB, or if a result is wrong.
The files take 2 GB under TMPDIR.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import takewhile
from pathlib import Path

import h5py
import numpy as np
from bench_large import ALLOWANCE_MIB, DEFAULT_CACHE_MIB, require
from mounting import mounted

sys.path.insert(0, str(Path(__file__).parent / "fixtures"))
from exdf_writer import ExdfFile, Key, file_name

IMAGE = np.arange(1 << 20, dtype="f4").reshape(1024, 1024) % 1000
SEQUENCES, TRAINS = 10, 2000  # of an aggregator, and in a file
REPEATS, PATIENCE = 5, 30  # no repeat starts after so many seconds


def write_images(path: Path, count: int) -> Path:
    """Datasets of 16 MiB. They are virtual beyond the first, so that ten times as many take no more room."""
    with h5py.File(path, "w") as f:
        first = f.create_dataset("0", data=np.stack([IMAGE] * 4), chunks=(1, 256, 1024))
        for i in range(1, count):
            layout = h5py.VirtualLayout(first.shape, first.dtype)
            layout[...] = h5py.VirtualSource(".", "0", first.shape)
            f.create_virtual_dataset(str(i), layout)
    return path


def read_reports(root: Path, name: str, count: int) -> None:
    with ThreadPoolExecutor(count) as pool:
        results = pool.map(lambda i: (root / f"{i}/stats/{name}").read_bytes(), range(count))
        for data in results:
            if name == "summary.json":
                require(json.loads(data)["max"] == IMAGE.max(), "a wrong summary")
            elif name == "value.txt":
                require(data.count(b"\n") == len(IMAGE) and data.startswith(b"0.0 1.0 2.0"), "a wrong value")
            else:
                require(data.startswith(b"\x89PNG"), "no picture")


def write_run(folder: Path, files: int) -> Path:
    for sequence in range(SEQUENCES):
        trains = np.arange(sequence * TRAINS, (sequence + 1) * TRAINS) + 10000
        model = folder.with_name("model.h5")
        with ExdfFile(model, trains) as f:
            f.control("AG____/MOTOR", {"position": Key(trains.astype("f4"))})
        folder.mkdir(exist_ok=True)
        for number in range(files // SEQUENCES):
            data = model.read_bytes().replace(b"AG____", b"AG%04d" % number)
            (folder / file_name(1, f"AG{number:04}", sequence)).write_bytes(data)
    return folder


def enter(root: Path) -> None:
    require("sources" in os.listdir(root), "it is no run")


def list_long(root: Path) -> None:
    require(all(entry.stat() for entry in os.scandir(root)), "a name has no attributes")


def read_trains(root: Path) -> None:
    for train in range(10000, 10000 + SEQUENCES * TRAINS, 100):
        require(np.load(root / f"sources/AG0007/MOTOR/position/trains/{train}.npy")[0] == train, "a wrong value")


def write_strings(path: Path, count: int) -> Path:
    with h5py.File(path, "w") as f:
        f["text"] = np.array([*map(str, range(count - 1)), "x" * 100_000], dtype=h5py.string_dtype())
    return path


def measure(runfs: str, source: Path, *steps: tuple[str, Callable[[Path], None]]) -> None:
    """The steps follow each other on one mount. Of several mounts, it prints the median time and the highest peak."""
    seconds: dict[str, list[float]] = {name: [] for name, _ in steps}
    peaks = dict.fromkeys(seconds, 0.0)
    os.sync()
    deadline = time.monotonic() + PATIENCE
    for _ in takewhile(lambda _: time.monotonic() < deadline, range(REPEATS)):
        with mounted(runfs, "mount", "--no-index", source) as daemon:
            for name, step in steps:
                start = time.perf_counter()
                step(daemon.root)
                seconds[name].append(time.perf_counter() - start)
                peaks[name] = max(peaks[name], daemon.peak_mib())
    for name, times in seconds.items():
        print(f"| {name} | {np.median(times):.2f} | {peaks[name]:.0f} |", flush=True)
    require(max(peaks.values()) <= DEFAULT_CACHE_MIB + ALLOWANCE_MIB, "the daemon took too much memory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runfs", default="./runfs")
    parser.add_argument("--scale", type=int, nargs="+", default=[1, 10])
    args = parser.parse_args()
    print("| Load | Seconds | Peak RSS, MiB |\n| --- | --: | --: |")
    for scale in args.scale:
        with tempfile.TemporaryDirectory() as folder:
            readers, files, strings = 32 * scale, 1000 * scale, 100_000 * scale
            images = write_images(Path(folder, "images.h5"), readers)
            for name in ("summary.json", "preview.png", "value.txt"):
                read = partial(read_reports, name=name, count=readers)
                measure(args.runfs, images, (f"{readers} readers of `{name}`", read))
            measure(
                args.runfs,
                write_run(Path(folder, "run"), files),
                (f"Entering a run of {files:,} files", enter),
                ("Then `ls -l` of its folder", list_long),
                ("Then 200 single trains", read_trains),
            )
            text = write_strings(Path(folder, "text.h5"), strings)
            measure(args.runfs, text, (f"`ls -l` of {strings:,} strings", lambda root: list_long(root / "text")))


if __name__ == "__main__":
    main()
