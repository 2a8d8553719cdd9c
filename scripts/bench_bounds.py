"""Press on each bound of docs/operating.md, with a load that reaches it and with ten times that.

It fails if a bound is passed, if the peak RSS is over its bound, or if a result is wrong.
The files take 1 GB under TMPDIR.
"""

import argparse
import contextlib
import errno
import json
import os
import resource
import tempfile
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from bench_large import ALLOWANCE_MIB, DEFAULT_CACHE_MIB, require
from bench_loads import write_run
from mounting import Daemon, mounted

MIB = 1 << 20
Status = dict[str, Any]


@dataclass(frozen=True)
class Load:
    name: str
    source: Path
    press: Callable[[Daemon], None]
    gauge: Callable[[Status], float] | None = None  # what is bounded, from status.json
    most: float = 0
    readers: int = 0  # in large calls; if there are over 32, each may add 1 MiB


def ramp(shape: tuple[int, ...]) -> Any:
    return (np.arange(np.prod(shape), dtype="u4") % 251).astype("u2").reshape(shape)


def write_frames(folder: Path, datasets: int, chunks: int, chunk: tuple[int, ...]) -> Path:
    """Datasets in gzip chunks that are all alike."""
    stored = zlib.compress(ramp(chunk).tobytes())
    with h5py.File(folder / "frames.h5", "w") as f:
        for name in range(datasets):
            frames = f.create_dataset(str(name), (chunks * chunk[0], *chunk[1:]), "u2", chunks=chunk, compression=1)
            for i in range(chunks):
                frames.id.write_direct_chunk((i * chunk[0], 0, 0), stored)
    return folder / "frames.h5"


def together(readers: int, read: Callable[[Path], None]) -> Callable[[Daemon], None]:
    """Each reader gets the folder of a dataset of its own."""

    def press(daemon: Daemon) -> None:
        with ThreadPoolExecutor(readers) as pool:
            list(pool.map(read, (daemon.root / str(i) for i in range(readers))))

    return press


def streams(folder: Path, readers: int, chunks: int, chunk: tuple[int, ...]) -> tuple[Path, Callable[[Daemon], None]]:
    want = ramp(chunk).tobytes()

    def read(dataset: Path) -> None:
        with (dataset / "data.raw").open("rb", buffering=0) as f:
            for _ in range(chunks):
                require(f.read(len(want)) == want, "wrong bytes")

    return write_frames(folder, readers, chunks, chunk), together(readers, read)


def cache(folder: Path, scale: int) -> Load:
    chunks, chunk = 192 * scale, (2, 512, 512)

    def press(daemon: Daemon) -> None:
        with (daemon.root / "0/data.raw").open("rb", buffering=0) as f:
            for i in range(chunks):
                require(os.pread(f.fileno(), 4, i * MIB) == b"\0\0\1\0", "wrong bytes")

    source = write_frames(folder, 1, chunks, chunk)
    return Load(f"Parts of {chunks:,} chunks of 1 MiB", source, press, lambda s: s["cache"]["bytes"] / MIB, 192)


def decodes(folder: Path, scale: int) -> Load:
    source, press = streams(folder, 8 * scale, 8, (1, 2048, 2048))
    return Load(f"{8 * scale} readers of chunks of 8 MiB", source, press, readers=8 * scale)


def read_ahead(folder: Path, scale: int) -> Load:
    source, press = streams(folder, 32 * scale, 64, (1, 512, 1024))
    name = f"{32 * scale} readers of 64 MiB, in calls of 1 MiB"
    return Load(name, source, press, lambda s: s["fuse"]["read_ahead_bytes_now"] / MIB, 48, 32 * scale)


def means(folder: Path, readers: int, frames: int, side: int) -> Load:
    want = ramp((side, side))

    def read(dataset: Path) -> None:
        require(np.array_equal(np.load(dataset / "stats/mean.npy"), want), "a wrong mean")

    source = write_frames(folder, readers, frames, (1, side, side))
    return Load(f"{readers} × the mean of {side:,} × {side:,} pixels", source, together(readers, read))


def passes(folder: Path, scale: int) -> Load:
    return means(folder, 4 * scale, 16, 1024)


def large_passes(folder: Path, scale: int) -> Load:
    return means(folder, scale, 4, 4096)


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


LOADS = (cache, decodes, read_ahead, passes, large_passes, selectors, nodes, descriptors, index_cache)


@contextlib.contextmanager
def sampling(daemon: Daemon, gauge: Callable[[Status], float] | None) -> Iterator[list[float]]:
    samples: list[float] = []
    stop = threading.Event()

    def sample() -> None:
        last = False
        while gauge and not last:
            last = stop.wait(0.05)
            samples.append(gauge(json.loads((daemon.root / ".runfs/status.json").read_text())))

    with ThreadPoolExecutor(1) as pool:
        sampler = pool.submit(sample)
        try:
            yield samples
        finally:
            stop.set()
            sampler.result()


def measure(runfs: str, load: Load) -> bool:
    with mounted(runfs, "mount", load.source, log=Path(f"{load.source}.log")) as daemon:
        with sampling(daemon, load.gauge) as samples:
            start = time.perf_counter()
            load.press(daemon)
            seconds = time.perf_counter() - start
        peak, highest, decoded = daemon.peak_mib(), max(samples, default=0), daemon.chunks_decoded()
    gauged = f"{highest:,.0f}" if samples else ""
    print(f"| {load.name} | {seconds:.2f} | {decoded:,} | {gauged} | {peak:.0f} |", flush=True)
    crowd = load.readers if load.readers > 32 else 0
    return peak <= DEFAULT_CACHE_MIB + ALLOWANCE_MIB + crowd and highest <= load.most


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("loads", nargs="*", help=f"only these, of {', '.join(load.__name__ for load in LOADS)}")
    parser.add_argument("--runfs", default="./runfs")
    parser.add_argument("--scale", type=int, nargs="+", default=[1, 10])
    args = parser.parse_args()
    chosen = [load for load in LOADS if load.__name__ in args.loads or not args.loads]
    if len(chosen) < len(args.loads):
        parser.error("there is no such load")
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
    print("| Load | Seconds | Decodes | Highest | Peak RSS, MiB |\n| --- | --: | --: | --: | --: |")
    held = True
    for load in chosen:
        for scale in args.scale:
            with tempfile.TemporaryDirectory() as folder:
                os.environ["XDG_CACHE_HOME"] = f"{folder}/cache"
                held &= measure(args.runfs, load(Path(folder), scale))
    require(held, "a bound was passed")


if __name__ == "__main__":
    main()
