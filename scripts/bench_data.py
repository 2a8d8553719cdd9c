"""The runs that bench_peers.py reads. Each is written once, and kept in the data folder."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import hdf5plugin
import numpy as np

sys.path.append(str(Path(__file__).parent / "fixtures"))
from exdf_writer import ExdfFile, Key, Unwritten, file_name, gzip  # noqa: E402

FIRST_TRAIN = 10000
FRAME = (512, 128)
FRAMES_A_TRAIN = 64
TRAINS_A_FILE = 32  # 256 MiB
DETECTOR = ("SPB_DET_AGIPD1M-1/DET/0CH0:xtdf", "image.data")
TRACE = ("SA1_XTD2_XGM/DOOCS/MAIN:output", "data.intensityTD")
SCALAR = ("SPB_DA00/MOTOR/0", "position0.value")

STORAGE: dict[str, dict[str, Any]] = {
    "gzip": gzip(1, *FRAME, level=1),
    "bitshuffle": {"chunks": (1, *FRAME), **hdf5plugin.Bitshuffle(cname="lz4")},
    "plain": {"chunks": (1, *FRAME)},
}


def once(folder: Path, write: Callable[[Path], None]) -> Path:
    if not folder.exists():
        print(f"writing {folder}", file=sys.stderr)
        partial = folder.with_suffix(".partial")
        write(partial)
        partial.rename(folder)
    return folder


def detector_run(data: Path, values: str, storage: str, files: int) -> Path:
    """256 MiB of frames in each file."""

    def write(folder: Path) -> None:
        rng = np.random.default_rng(1)
        shape = (FRAMES_A_TRAIN, *FRAME)
        for sequence in range(files):
            trains = FIRST_TRAIN + sequence * TRAINS_A_FILE + np.arange(TRAINS_A_FILE)
            with ExdfFile(folder / file_name(1, "AGIPD00", sequence), trains) as f:
                frames = Key(Unwritten((TRAINS_A_FILE * FRAMES_A_TRAIN, *FRAME), "u2"), storage=STORAGE[storage])
                f.instrument(DETECTOR[0], "image", FRAMES_A_TRAIN, {"data": frames})
                dataset = f.h5[f"INSTRUMENT/{DETECTOR[0]}/image/data"]
                for first in range(0, len(dataset), FRAMES_A_TRAIN):
                    train = rng.normal(5000, 30, shape) if values == "noisy" else rng.poisson(0.3, shape)
                    dataset[first : first + FRAMES_A_TRAIN] = train.astype("u2")

    return once(data / f"{values}-{storage}-{files}", write)


def many_files_run(data: Path, files: int) -> Path:
    """20 aggregators, each with 5 devices of 4 properties, and 250 trains in a file."""

    def write(folder: Path) -> None:
        rng = np.random.default_rng(2)
        for number in range(files):
            sequence, aggregator = divmod(number, 20)
            trains = FIRST_TRAIN + 250 * sequence + np.arange(250)
            with ExdfFile(folder / file_name(2, f"DA{aggregator:02d}", sequence), trains) as f:
                for device in range(5):
                    properties = {f"position{i}": Key(rng.random(250)) for i in range(4)}
                    f.control(f"SPB_DA{aggregator:02d}/MOTOR/{device}", properties)

    return once(data / f"files-{files}", write)


def trace_run(data: Path, trains: int) -> Path:
    """4 kB a train, and 5,000 trains in a file."""

    def write(folder: Path) -> None:
        rng = np.random.default_rng(3)
        for sequence in range(trains // 5000):
            with ExdfFile(
                folder / file_name(3, "DA01", sequence), FIRST_TRAIN + 5000 * sequence + np.arange(5000)
            ) as f:
                traces = Key(rng.random((5000, 1000), "f4"), storage={"chunks": (1, 1000)})
                f.instrument(TRACE[0], "data", 1, {"intensityTD": traces})

    return once(data / f"traces-{trains}", write)


def datasets(run: Path, source: str, key: str) -> list[Any]:
    """A key's dataset in each file that has it, with h5py alone."""
    path = f"{'INSTRUMENT' if ':' in source else 'CONTROL'}/{source}/{key.replace('.', '/')}"
    return [f[path] for f in map(h5py.File, sorted(run.glob("*.h5"))) if path in f]
