"""Loads that show what a small read of a huge key costs, and what a long read holds in memory."""

import os
import sys
import time
import zlib
from pathlib import Path

import numpy as np
from bounds import Load, require
from mounting import Daemon
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).parent / "fixtures"))
from exdf_writer import ExdfFile, Key, Unwritten, file_name, gzip

FRAME = (512, 1024)
FRAME_BYTES = 2 * FRAME[0] * FRAME[1]
FRAMES_PER_TRAIN = 10
FILES = 4
SOURCE = "DET/0CH0:xtdf"
DATA = f"sources/{SOURCE}/image.data/data.raw"


class Frames:
    """Noisy frames, each compressed once. A row's frame is drawn at random, so that a shifted row shows."""

    def __init__(self, gigabytes: float) -> None:
        random = np.random.default_rng(2)
        self.trains_per_file = int(np.ceil(gigabytes * 1e9 / (FRAME_BYTES * FRAMES_PER_TRAIN * FILES)))
        self.rows = self.trains_per_file * FRAMES_PER_TRAIN * FILES
        images = random.normal(5000, 20, (31, *FRAME)).astype("<u2")
        self._plain: list[bytes] = [image.tobytes() for image in images]
        self._chunks = [zlib.compress(image.view("u1").reshape(-1, 2).T.tobytes(), 1) for image in images]
        self._choice = random.integers(len(images), size=self.rows).tolist()

    def __getitem__(self, row: int) -> bytes:
        return self._plain[int(self._choice[row])]

    def mean(self, rows: int) -> NDArray[np.float64]:
        times = np.bincount(self._choice[:rows], minlength=len(self._plain))
        images = np.frombuffer(b"".join(self._plain), "<u2").reshape(-1, *FRAME)
        return np.asarray(np.tensordot(times, images, 1) / rows)

    def write(self, folder: Path, stored: range) -> None:
        per_file = self.rows // FILES
        for sequence in range(FILES):
            first = 10000 + sequence * self.trains_per_file
            with ExdfFile(folder / file_name(1, "DET00", sequence), range(first, first + self.trains_per_file)) as f:
                key = Key(Unwritten((per_file, *FRAME), "<u2"), storage=gzip(1, *FRAME))
                f.instrument(SOURCE, "image", FRAMES_PER_TRAIN, {"data": key})
                dataset = f.h5[f"INSTRUMENT/{SOURCE}/image/data"]
                for row in stored:
                    if row // per_file == sequence:
                        dataset.id.write_direct_chunk((row % per_file, 0, 0), self._chunks[self._choice[row]])


def middle(folder: Path, scale: int, flags: tuple[str, ...] = ("--direct-io=false",)) -> Load:
    frames = Frames(100 * scale)
    row = frames.rows // 2 + 1
    # The neighbours are stored too, so that a needless decode would be counted.
    frames.write(folder / "run", range(row - 32, row + 64))

    def press(daemon: Daemon) -> None:
        with (daemon.root / DATA).open("rb", buffering=0) as f:
            require(os.fstat(f.fileno()).st_size == frames.rows * FRAME_BYTES, "a wrong size")
            for first, skip, chunks in ((row, 300_000, 1), (row + 8, FRAME_BYTES - 2048, 2)):
                before = daemon.chunks_decoded()
                data = os.pread(f.fileno(), 4096, first * FRAME_BYTES + skip)
                time.sleep(0.5)  # any reading ahead counts too
                require(data == (frames[first] + frames[first + 1])[skip : skip + 4096], "wrong bytes")
                require(daemon.chunks_decoded() - before == chunks, f"{chunks} should have been decoded")

    return Load(f"Twice 4 KiB of {100 * scale:,} GB, `{flags[0]}`", folder / "run", press, flags=flags)


def stream(folder: Path, scale: int, flags: tuple[str, ...] = ("--direct-io=false",)) -> Load:
    frames = Frames(0.4 * scale)
    frames.write(folder / "run", range(frames.rows))

    def press(daemon: Daemon) -> None:
        with (daemon.root / DATA).open("rb", buffering=0) as f:
            for row in range(frames.rows):
                require(f.read(FRAME_BYTES) == frames[row], f"wrong bytes in frame {row}")
            require(f.read(1) == b"", "the key is too long")

    return Load(f"All of {frames.rows:,} gzip frames of 1 MiB, `{flags[0]}`", folder / "run", press, flags=flags)


def middle_direct(folder: Path, scale: int) -> Load:
    return middle(folder, scale, ("--direct-io",))


def stream_direct(folder: Path, scale: int) -> Load:
    return stream(folder, scale, ("--direct-io",))


def long_mean(folder: Path, scale: int) -> Load:
    """Its memory must not grow with the data, so it stays far below the bound."""
    frames = Frames(0.4 * scale)
    frames.write(folder / "run", range(frames.rows))

    def press(daemon: Daemon) -> None:
        mean = np.load((daemon.root / DATA).parent / "stats/mean.npy")
        require(np.array_equal(mean, frames.mean(frames.rows)), "a wrong mean")
        require(daemon.chunks_decoded() == frames.rows, "each chunk should have been decoded once")

    return Load(f"The mean of {frames.rows:,} gzip frames of 1 MiB", folder / "run", press, peak_mib=128)
