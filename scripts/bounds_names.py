"""Loads that press on the bounds of names, files and indexes."""

import errno
import os
import statistics
import sys
import time
from pathlib import Path

import h5py
import numpy as np
from bounds import Load, require
from bounds_data import write_frames
from mounting import Daemon

sys.path.insert(0, str(Path(__file__).parent / "fixtures"))
from exdf_writer import ExdfFile, Key, file_name

SEQUENCES, TRAINS = 10, 2000  # of an aggregator, and in a file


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


def selectors(folder: Path, scale: int) -> Load:
    def press(daemon: Daemon) -> None:
        at, depth = os.open(daemon.root / "0", os.O_PATH), 0
        try:
            while depth < 100 * scale:
                parent, at, depth = at, os.open("@roi=:", os.O_PATH, dir_fd=at), depth + 1
                os.close(parent)
        except OSError as error:
            require(error.errno == errno.EINVAL, str(error))
        finally:
            os.close(at)
        require(depth == 100, f"the walk ended after {depth} selectors")

    return Load(f"A chain of {100 * scale:,} selectors", write_frames(folder, 1, 1, (1, 2, 2)), press)


def nodes(folder: Path, scale: int) -> Load:
    names = 50_000 * scale
    with h5py.File(folder / "frames.h5", "w") as f:
        f.create_dataset("0", (names, 2, 2), "u2", chunks=(1, 2, 2))

    def press(daemon: Daemon) -> None:
        require(sum(e.stat().st_size > 0 for e in os.scandir(daemon.root / "0/frames")) == names, "names are missing")

    return Load(f"`ls -l` of {names:,} frames", folder / "frames.h5", press, lambda s: s["fuse"]["nodes"], 60_000)


def descriptors(folder: Path, scale: int) -> Load:
    files = 250 * scale

    def press(daemon: Daemon) -> None:
        for source in (daemon.root / "sources").iterdir():
            require(np.load(source / "MOTOR/position/data.npy")[-1] == 29_999, "a wrong value")

    source = write_run(folder / "run", files)
    return Load(f"A key from each of {files:,} files", source, press, lambda s: s["files"]["descriptors"], 256)


def index_cache(folder: Path, scale: int) -> Load:
    runs, model = 4096 * scale, next(write_run(folder / "model", 10).glob("*S00000.h5"))
    os.utime(model, (0, 0))  # a file that has just been written is not kept
    for run in range(runs):
        (folder / f"runs/{run}").mkdir(parents=True)
        (folder / f"runs/{run}/{model.name}").hardlink_to(model)

    def press(daemon: Daemon) -> None:
        for run in range(runs):
            require(os.listdir(daemon.root / f"{run}/sources") == ["AG0000"], "it is no run")
        time.sleep(3)  # for the last records to be saved
        require(len(os.listdir(folder / "cache/runfs")) == 4096, "the index cache is not at its bound")

    return Load(f"Entering {runs:,} runs", folder / "runs", press)


def list_long(folder: Path) -> None:
    require(all(entry.stat() for entry in os.scandir(folder)), "a name has no attributes")


def files(folder: Path, scale: int) -> Load:
    def press(daemon: Daemon) -> None:
        list_long(daemon.root)
        for train in range(10000, 10000 + SEQUENCES * TRAINS, 100):
            value = np.load(daemon.root / f"sources/AG0007/MOTOR/position/trains/{train}.npy")[0]
            require(value == train, "a wrong value")

    run = write_run(folder / "run", 1000 * scale)
    return Load(f"`ls -l` and 200 trains, in a run of {1000 * scale:,} files", run, press, flags=("--no-index",))


def strings(folder: Path, scale: int) -> Load:
    count = 100_000 * scale
    with h5py.File(folder / "text.h5", "w") as f:
        f["text"] = np.array([*map(str, range(count - 1)), "x" * 100_000], dtype=h5py.string_dtype())
    return Load(f"`ls -l` of {count:,} strings", folder / "text.h5", lambda daemon: list_long(daemon.root / "text"))


def full_cache(folder: Path, scale: int) -> Load:
    """At ten times the usual size, their headers fill the cache. A key must cost no more then."""
    sources = 1000 * scale
    with ExdfFile(folder / "run" / file_name(1, "DA01", 0), range(100, 200)) as f:
        for k in range(sources):
            f.control(f"M/M/M{k}", {"p": Key(np.full(100, k))})

    def press(daemon: Daemon) -> None:
        def cpu_ticks() -> int:
            return sum(map(int, Path(f"/proc/{daemon.pid}/stat").read_text().split()[13:15]))

        costs = []
        for first in range(0, sources, 1000):
            before = cpu_ticks()
            for k in range(first, first + 1000):
                require(np.load(daemon.root / f"sources/M/M/M{k}/p/data.npy")[-1] == k, "a wrong value")
            costs.append(cpu_ticks() - before)
        require(max(costs) <= 6 * statistics.median(costs[:5]), f"thousands of keys took {costs} ticks")

    return Load(f"A key of each of {sources:,} sources", folder / "run", press, flags=("--no-index",))
