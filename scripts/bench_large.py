"""Show, through a mount, what a small read of a huge key costs, and what a long read holds in memory.

It fails unless 4 KiB from the middle of a sparse 100 GB key decodes only the chunks under it, and
streaming 4 GB of compressed frames keeps the daemon within its cache and 100 MiB. Every byte is checked.
The mean of those frames must take little more memory than that of a tenth of them.
The files take about half of --stream-gb under TMPDIR.
"""

import argparse
import os
import sys
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np
from mounting import Daemon, mounted
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).parent / "fixtures"))
from exdf_writer import ExdfFile, Key, Unwritten, file_name, gzip

FRAME = (512, 1024)
FRAME_BYTES = 2 * FRAME[0] * FRAME[1]
FRAMES_PER_TRAIN = 10
FILES = 4
SOURCE = "DET/0CH0:xtdf"
DATA = f"sources/{SOURCE}/image.data/data.raw"
DEFAULT_CACHE_MIB = 256
ALLOWANCE_MIB = 100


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


def require(holds: bool, failure: str) -> None:
    if not holds:
        raise SystemExit(f"FAILED: {failure}")


def read_the_middle(daemon: Daemon, frames: Frames) -> None:
    row = frames.rows // 2 + 1
    with (daemon.root / DATA).open("rb", buffering=0) as f:
        size = os.fstat(f.fileno()).st_size
        require(size == frames.rows * FRAME_BYTES, f"the key has {size} bytes")
        for place, first, skip, chunks in (("in one chunk", row, 300_000, 1), ("across two", row + 8, -2048, 2)):
            skip %= FRAME_BYTES
            before, start = daemon.chunks_decoded(), time.perf_counter()
            data = os.pread(f.fileno(), 4096, first * FRAME_BYTES + skip)
            seconds = time.perf_counter() - start
            time.sleep(0.5)  # any reading ahead counts too
            decoded = daemon.chunks_decoded() - before
            print(f"  4 KiB of {size / 1e9:.0f} GB, {place}: {decoded} decoded, {seconds * 1000:.1f} ms")
            require(data == (frames[first] + frames[first + 1])[skip : skip + 4096], "wrong bytes")
            require(decoded == chunks, f"{chunks} should have been decoded")


def stream(daemon: Daemon, frames: Frames) -> None:
    with (daemon.root / DATA).open("rb", buffering=0) as f:
        before = daemon.chunks_decoded()
        for row in range(frames.rows):
            require(f.read(FRAME_BYTES) == frames[row], f"wrong bytes in frame {row}")
        require(f.read(1) == b"", "the key is too long")
    decoded, peak = daemon.chunks_decoded() - before, daemon.peak_mib()
    limit = DEFAULT_CACHE_MIB + ALLOWANCE_MIB
    print(f"  {frames.rows * FRAME_BYTES / 1e9:.1f} GB in {frames.rows} chunks: {decoded} decoded,")
    print(f"  peak RSS {peak:.0f} MiB, of {limit} allowed")
    require(peak <= limit, "the daemon took too much memory")


def average(daemon: Daemon, frames: Frames, trains: int) -> float:
    """Returns the daemon's peak memory."""
    rows = trains * FRAMES_PER_TRAIN
    mean = np.load((daemon.root / DATA).parent / f"@index=:{trains}/stats/mean.npy")
    require(np.array_equal(mean, frames.mean(rows)), "wrong mean")
    decoded, peak = daemon.chunks_decoded(), daemon.peak_mib()
    print(f"  {rows * FRAME_BYTES / 1e9:.1f} GB in {rows} chunks: {decoded} decoded, peak RSS {peak:.0f} MiB")
    require(decoded == rows, "each chunk should have been decoded once")
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runfs", default="./runfs")
    parser.add_argument("--stream-gb", type=float, default=4)
    parser.add_argument("--cache-size", help="for runfs mount")
    args = parser.parse_args()
    flags = [f"--cache-size={args.cache_size}"] if args.cache_size else []
    with tempfile.TemporaryDirectory() as folder:
        sparse_run, dense_run = Path(folder, "sparse"), Path(folder, "dense")
        sparse, dense = Frames(100), Frames(args.stream_gb)
        # The neighbours are stored too, so that a needless decode would be counted.
        sparse.write(sparse_run, range(sparse.rows // 2 - 32, sparse.rows // 2 + 64))
        dense.write(dense_run, range(dense.rows))
        for mode in ("--direct-io=false", "--direct-io"):
            print(mode)
            mode_flags = [*flags, mode]
            with mounted(args.runfs, "mount", *mode_flags, sparse_run) as daemon:
                read_the_middle(daemon, sparse)
            with mounted(args.runfs, "mount", *mode_flags, dense_run) as daemon:
                stream(daemon, dense)
        print("The mean")
        peaks, trains = [], dense.rows // FRAMES_PER_TRAIN
        for part in (trains // 10, trains):
            with mounted(args.runfs, "mount", *flags, dense_run) as daemon:
                peaks.append(average(daemon, dense, part))
        require(peaks[1] <= 1.5 * peaks[0], "memory grew with the data")


if __name__ == "__main__":
    main()
