"""The writers that check_growing.py watches. Each value follows from its place, and none is 0, the fill value."""

import random
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).parent / "fixtures"))
from exdf_writer import ExdfFile, Key, Unwritten, file_name, gzip, train_times

Array = NDArray[Any]
FIRST_TRAIN = 10000
MOTOR, CAMERA = "LAB/MOTOR/X", "LAB/CAM/1:output"
FRAME = (24, 32)
PAUSE = 0.3  # of a slow writer, at each stage
SEQUENCE_TRAINS = 10


def values(start: int, stop: int, entry: tuple[int, ...] = (), seed: int = 0) -> Array:
    size = int(np.prod(entry))
    places = np.arange(start * size, stop * size, dtype=np.uint64)
    return (1 + (places * places + 7919 * seed) % 65521).astype("u2").reshape(-1, *entry)


def counts(trains: int) -> Array:
    return np.resize(np.array([2, 0, 3, 1], np.int64), trains)


def rows(trains: int) -> int:
    return int(counts(trains).sum())


def train_ids(start: int, stop: int) -> Array:
    return np.arange(FIRST_TRAIN + start, FIRST_TRAIN + stop, dtype=np.uint64)


def append(dataset: Any, new: Array) -> None:
    start = len(dataset)
    dataset.resize(start + len(new), axis=0)
    dataset[start:] = new
    dataset.flush()


class ResizableFile(ExdfFile):
    def _dataset(self, path: str, key: Key) -> Any:
        if not key.storage and not path.startswith(("METADATA", "RUN")):
            key = replace(key, storage={"chunks": (16,)})
        return super()._dataset(path, key)


def add_sources(f: ExdfFile, start: int, stop: int, *, blank: bool = False) -> None:
    frames = values(rows(start), rows(stop), FRAME)
    data = Unwritten(frames.shape, frames.dtype) if blank else frames
    f.control(MOTOR, {"position": Key(values(start, stop))})
    storage = {"packed": gzip(4, *FRAME), "bare": {"chunks": (3, *FRAME)}}
    keys = {name: Key(data, storage={**how, "maxshape": (None, *FRAME)}) for name, how in storage.items()}
    f.instrument(CAMERA, "image", counts(stop)[start:], keys)


class SwmrFile:
    """An EXDF file under a SWMR writer, which begins with the run's train number start."""

    def __init__(self, path: Path, start: int = 0, seed: int = 0) -> None:
        # The structure is complete only on closing, and readers of a closed file may rightly fail when it is reopened.
        prepared = path if path.exists() else path.with_suffix(".part")
        with ResizableFile(prepared, [], "1.0", libver="latest") as f:
            add_sources(f, start, start)
        self.h5 = h5py.File(prepared, "r+", libver="latest")
        prepared.rename(path)
        self.h5.swmr_mode = True
        self.start = self.trains = start
        self.seed, self.order = seed, random.Random(start)

    def additions(self, trains: int) -> dict[str, Array]:
        start, stop = self.trains, self.trains + trains
        count, times = counts(stop)[start:], train_times(train_ids(start, stop))
        frames = values(rows(start), rows(stop), FRAME, self.seed)
        frames[:, :8] = values(rows(start), rows(stop), FRAME)[:, :8]  # an edge that no seed changes
        return {
            "INDEX/trainId": train_ids(start, stop),
            "INDEX/flag": np.ones(trains),
            "INDEX/timestamp": times,
            f"INDEX/{MOTOR}/first": np.arange(start, stop) - self.start,
            f"INDEX/{MOTOR}/count": np.ones(trains),
            f"INDEX/{CAMERA}/image/first": rows(start) - rows(self.start) + np.cumsum(count) - count,
            f"INDEX/{CAMERA}/image/count": count,
            f"CONTROL/{MOTOR}/position/value": values(start, stop, (), self.seed),
            f"CONTROL/{MOTOR}/position/timestamp": times,
            f"INSTRUMENT/{CAMERA}/image/packed": frames,
            f"INSTRUMENT/{CAMERA}/image/bare": frames,
        }

    def add(self, trains: int, pause: float = 0) -> None:
        """Append to the datasets one by one, in a new order each time."""
        additions = self.additions(trains)
        for path in self.order.sample(list(additions), len(additions)):
            append(self.h5[path], additions[path])
            time.sleep(pause)
        self.trains += trains


def swmr_run(folder: Path) -> Iterator[int]:
    """Yields the trains so far. Like all that follow, it closes its file when it is closed itself."""
    trains = 0
    for sequence in range(10000):
        f = SwmrFile(folder / file_name(1, "DA01", sequence), trains)
        with f.h5:
            for step in range(40):
                f.add(1 + step % 3, pause=0.004 if step else 0.05)
                yield (trains := f.trains)


def open_plain(path: Path) -> Any:
    f = h5py.File(path, "w", libver="latest")
    for name, storage in {"packed": gzip(4, *FRAME), "bare": {"chunks": (3, *FRAME)}}.items():
        f.create_dataset(name, (0, *FRAME), "u2", maxshape=(None, *FRAME), **storage)
    f.swmr_mode = True
    return f


def swmr_plain(path: Path) -> Iterator[int]:
    with open_plain(path) as f:
        for start in range(0, 10**9, 2):
            for name in f:
                append(f[name], values(start, start + 2, FRAME))
            time.sleep(0.02)
            yield start + 2


def write_whole(path: Path, start: int, stop: int, libver: str = "latest") -> None:
    with ExdfFile(path, train_ids(start, stop), libver=libver) as f:
        add_sources(f, start, stop)


def create_slowly(path: Path, start: int, stop: int, libver: str) -> None:
    with ExdfFile(path, train_ids(start, stop), libver=libver) as f:
        time.sleep(PAUSE)
        add_sources(f, start, stop)
        f.h5.flush()
        time.sleep(PAUSE)


def fill_slowly(path: Path, start: int, stop: int, libver: str) -> None:
    """The file has all of its structure, and no frames, for longer than a refresh."""
    hidden = path.with_suffix(".part")
    with ExdfFile(hidden, train_ids(start, stop), libver=libver) as f:
        add_sources(f, start, stop, blank=True)
    with h5py.File(hidden, "r+", libver=libver) as h5:
        hidden.rename(path)
        for dataset in h5[f"INSTRUMENT/{CAMERA}/image"].values():
            time.sleep(4 * PAUSE)
            dataset[:] = values(rows(start), rows(stop), FRAME)
            h5.flush()


def copy_slowly(path: Path, start: int, stop: int, libver: str) -> None:
    original = path.with_suffix(".original")
    write_whole(original, start, stop, libver)
    data = original.read_bytes()
    with path.open("wb", buffering=0) as copy:
        for piece in np.array_split(np.frombuffer(data, "u1"), 8):
            time.sleep(PAUSE)
            copy.write(piece.tobytes())


def sequence_files(folder: Path) -> Iterator[int]:
    ways: list[Callable[[Path, int, int, str], None]] = [create_slowly, fill_slowly, copy_slowly]
    for sequence in range(10000):
        start, libver = sequence * SEQUENCE_TRAINS, ("earliest", "latest")[sequence % 2]
        ways[sequence % 3](folder / file_name(1, "DA01", sequence), start, start + SEQUENCE_TRAINS, libver)
        yield start + SEQUENCE_TRAINS


def open_series(path: Path, encoding: str) -> Any:
    f = h5py.File(path, "w")
    attributes = {"openPMD": "1.1.0", "basePath": "/data/%T/", "meshesPath": "meshes/", "iterationEncoding": encoding}
    f.attrs.update({name: np.bytes_(text) for name, text in attributes.items()})
    return f


def add_iteration(f: Any, position: int) -> None:
    """As openPMD-api does, declare the mesh first and store it later."""
    mesh = f.create_dataset(f"data/{5 * position}/meshes/rho", FRAME, "u2")
    f.flush()
    time.sleep(3 * PAUSE)
    mesh[:] = values(position, position + 1, FRAME)[0]
    f.flush()


def file_based(folder: Path) -> Iterator[int]:
    for position in range(10000):
        with open_series(folder / f"sim_{5 * position}.h5", "fileBased") as f:
            add_iteration(f, position)
        yield position + 1


def group_based(path: Path) -> Iterator[int]:
    with open_series(path, "groupBased") as f:
        for position in range(10000):
            add_iteration(f, position)
            yield position + 1
