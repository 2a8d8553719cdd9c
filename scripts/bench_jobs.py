"""The rows of bench_peers.py: what runfs and its peers each do."""

import contextlib
import gc
import os
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bench_readers as peers
import numpy as np
from bench_data import (
    DETECTOR,
    FIRST_TRAIN,
    MODULES,
    SCALAR,
    TRACE,
    deep_file,
    detector_run,
    many_files_run,
    modules_run,
    once,
    trace_run,
)
from bench_readers import LIBRARY
from mounting import mounted

# A contender prepares, and yields the work to time. That returns what it read.
Work = Callable[[], Any]
Contender = Callable[[], contextlib.AbstractContextManager[Work]]
Command = list[str | Path]


@dataclass(frozen=True)
class Job:
    name: str
    runfs: Contender
    peers: dict[str, Contender]
    rtol: float = 0  # for sums of floats in another order


def direct(work: Work) -> Contender:
    return lambda: contextlib.nullcontext(work)


def through(command: Command, path: str, read: Callable[[Path], Any] = np.load, after: str = "") -> Contender:
    """Read a path of a new mount. The file `after` is read first, in one call."""

    @contextlib.contextmanager
    def contender() -> Iterator[Work]:
        with mounted(*command) as daemon:
            if after:
                (daemon.root / after).read_bytes()
            yield lambda: read(daemon.root / path)

    return contender


def ls(folder: Path) -> bytes:
    return subprocess.check_output(["ls", folder], env={**os.environ, "LC_ALL": "C"})


def key_path(source: str, key: str, name: str = "data.npy") -> str:
    return f"sources/{source}/{key}/{name}"


def with_flags(name: str, flags: tuple[str, ...]) -> str:
    return ", ".join([name, *(f"`{flag}`" for flag in flags)])


class Jobs:
    def __init__(self, data: Path, programs: Path, scale: int) -> None:
        self.data, self.programs, self.scale = data, programs, scale
        self.mount: Command = [programs / "runfs", "mount"]
        self.size = f"{256 * scale:,} MiB"

    def first_key(self, files: int) -> Job:
        run = many_files_run(self.data, files)

        @contextlib.contextmanager
        def runfs() -> Iterator[Work]:
            with contextlib.ExitStack() as mounts:
                yield lambda: subprocess.check_output(
                    ["cat", mounts.enter_context(mounted(*self.mount, run)).root / key_path(*SCALAR, "data.raw")]
                )

        peer = direct(lambda: peers.scalar_in_new_process(run))
        return Job(f"New process to one scalar key of {files:,} files, with mounting", runfs, {LIBRARY: peer})

    def frames(self, values: str, storage: str, name: str, *flags: str) -> Job:
        run = detector_run(self.data, values, storage, self.scale)
        others = {LIBRARY: direct(lambda: peers.array(run, *DETECTOR))}
        if storage == "plain":
            copying = [self.programs / "copyserver", *(flags or ["--direct-io"]), self.native()]
            others["copying server"] = through(copying, "data.npy")
        if (values, storage) == ("noisy", "gzip"):
            others["zlib on every core"] = direct(lambda: peers.inflated_on_all_cores(run))
        runfs = through([*self.mount, *flags, run], key_path(*DETECTOR))
        return Job(with_flags(f"{self.size}, {name}", flags), runfs, others)

    def deep(self) -> Job:
        file = deep_file(self.data, self.scale)
        runfs, peer = through([*self.mount, file], "frames/data.npy"), lambda: peers.whole_dataset(file, "frames")
        return Job(f"{self.size} of 2048 × 2048, in gzip chunks of (32, 128, 128)", runfs, {"h5py": direct(peer)})

    def stacked(self) -> Job:
        run = modules_run(self.data, self.scale)
        runfs = through([*self.mount, run], f"detectors/{MODULES}-corr/image.data/data.npy")
        return Job(f"{self.size} of 16 stacked modules", runfs, {peers.STACKER: direct(lambda: peers.stacked(run))})

    def known(self, name: str, run: Path, key: str, peer: str, work: Work) -> Job:
        runfs = through([*self.mount, run], f"{key}data.npy", after=f"{key}@index=:1/data.raw")
        return Job(f"{self.size}, {name}, as a program's second file", runfs, {peer: direct(work)})

    def known_plain(self) -> Job:
        run = self.plain_run()
        return self.known("uncompressed", run, key_path(*DETECTOR, ""), LIBRARY, lambda: peers.array(run, *DETECTOR))

    def known_stacked(self) -> Job:
        run, key = modules_run(self.data, self.scale), f"detectors/{MODULES}-corr/image.data/"
        return self.known("16 stacked modules", run, key, peers.STACKER, lambda: peers.stacked(run))

    def assembled(self) -> Job:
        run = modules_run(self.data, self.scale)
        path = f"detectors/{MODULES}-corr/image.data/@masked/@assembled/data.npy"
        runfs = through([*self.mount, "--inputs", run / "inputs", run], path)
        peer = direct(lambda: peers.assembled(peers.stacked(run, masked=True)))
        return Job("The same, masked and assembled", runfs, {f"{peers.MASKER} and {peers.ASSEMBLER}": peer})

    def roi(self) -> Job:
        run = detector_run(self.data, "noisy", "gzip", self.scale)
        runfs = through([*self.mount, run], key_path(*DETECTOR, "@roi=100:164,32:96/data.npy"))
        peer = direct(lambda: peers.array(run, *DETECTOR, (slice(100, 164), slice(32, 96))))
        return Job("A 64 × 64 `@roi` of the noisy gzip frames", runfs, {LIBRARY: peer})

    def reduction(self, name: str, path: str, numpy: Callable[[Any], Any]) -> Job:
        run = detector_run(self.data, "noisy", "gzip", self.scale)
        runfs = through([*self.mount, run], key_path(*DETECTOR, path))
        peer = direct(lambda: numpy(peers.array(run, *DETECTOR)))
        return Job(f"{name} of the noisy gzip frames", runfs, {f"{LIBRARY} and NumPy": peer})

    def delayed(self, name: str, run: Path, key: tuple[str, str]) -> Job:
        slow = self.programs / "slow"
        slow.mkdir(exist_ok=True)

        def behind_delay(inner: Contender) -> Contender:
            @contextlib.contextmanager
            def contender() -> Iterator[Work]:
                with mounted(self.programs / "delayserver", run, at=slow), inner() as work:
                    yield work
                    gc.collect()  # closes the peer's files

            return contender

        runfs = behind_delay(through([*self.mount, slow], key_path(*key)))
        peer = behind_delay(direct(lambda: peers.array(slow, *key)))
        return Job(f"{name}, at 10 ms for each open and read", runfs, {LIBRARY: peer})

    def native(self) -> Path:
        def write(folder: Path) -> None:
            folder.mkdir(exist_ok=True)
            np.save(folder / "data.npy", peers.array(self.plain_run(), *DETECTOR))

        return once(self.data / f"native-{self.scale}", write) / "data.npy"

    def plain_run(self) -> Path:
        return detector_run(self.data, "noisy", "plain", self.scale)

    def again(self, *flags: str) -> Job:
        path, native = key_path(*DETECTOR), self.native()
        runfs = through([*self.mount, *flags, self.plain_run()], path, after=path)
        name = with_flags("Loading the uncompressed file again", flags)
        return Job(name, runfs, {"native file": direct(lambda: np.load(native))})

    def random_trains(self, among: int) -> Job:
        run = trace_run(self.data, among)
        trains = (FIRST_TRAIN + np.random.default_rng(4).choice(among, 1000 * self.scale, replace=False)).tolist()
        runfs = through(
            [*self.mount, run],
            key_path(*TRACE, "trains"),
            lambda folder: [np.load(f"{folder}/{t}.npy") for t in trains],
        )
        peer = direct(lambda: peers.trains(run, trains))
        return Job(f"{len(trains):,} random trains of 4 kB, among {among:,}", runfs, {LIBRARY: peer})

    def listing(self) -> Job:
        trains = 50_000 * self.scale

        def write(folder: Path) -> None:
            folder.mkdir(exist_ok=True)
            for train in range(FIRST_TRAIN, FIRST_TRAIN + trains):
                (folder / f"{train}.npy").touch()
                (folder / f"{train}.raw").touch()

        native = once(self.data / f"names-{trains}", write)
        runfs = through([*self.mount, trace_run(self.data, trains)], key_path(*TRACE, "trains"), ls)
        return Job(f"`ls` of {trains:,} trains", runfs, {"native folder": direct(lambda: ls(native))})

    def by_name(self) -> dict[str, Callable[[], Job]]:
        scale, cached = self.scale, "--direct-io=false"
        return {
            "plain": lambda: self.frames("noisy", "plain", "uncompressed"),
            "stacked": self.stacked,
            "known-plain": self.known_plain,
            "known-stacked": self.known_stacked,
            "assembled": self.assembled,
            "bitshuffle-noisy": lambda: self.frames("noisy", "bitshuffle", "bitshuffle with LZ4, noisy"),
            "bitshuffle-photons": lambda: self.frames("photons", "bitshuffle", "bitshuffle with LZ4, photons"),
            "gzip-noisy": lambda: self.frames("noisy", "gzip", "shuffle and gzip, noisy"),
            "gzip-photons": lambda: self.frames("photons", "gzip", "shuffle and gzip, photons"),
            "roi": self.roi,
            "reduce-mean": lambda: self.reduction("The mean", "stats/mean.npy", lambda a: a.mean(axis=0)),
            "reduce-sums": lambda: self.reduction("Each sum", "@sum/data.npy", lambda a: a.sum(axis=(1, 2))),
            "deep": self.deep,
            "first-key-few": lambda: self.first_key(200 * scale),
            "first-key-many": lambda: self.first_key(2000 * scale),
            "slow-key": lambda: self.delayed(
                f"A scalar key of {50 * scale} files", many_files_run(self.data, 50 * scale, 1), SCALAR
            ),
            "slow-frames": lambda: self.delayed(f"{self.size}, uncompressed", self.plain_run(), DETECTOR),
            "trains-short": lambda: self.random_trains(5000 * scale),
            "trains-long": lambda: self.random_trains(50_000 * scale),
            "ls": self.listing,
            "again": self.again,
            "cached-plain": lambda: self.frames("noisy", "plain", "uncompressed", cached),
            "cached-again": lambda: self.again(cached),
        }
