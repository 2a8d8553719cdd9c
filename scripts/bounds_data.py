"""Loads that press on the bounds of decoded data and of passes."""

import json
import os
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import bench_detector
import h5py
import numpy as np
from bounds import ALLOWANCE_MIB, DEFAULT_CACHE_MIB, MIB, Load, require
from mounting import Daemon

IMAGE = np.arange(1 << 20, dtype="f4").reshape(1024, 1024) % 1000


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


def crowd_mib(readers: int) -> int:
    """The bound on memory for readers in large calls."""
    return DEFAULT_CACHE_MIB + ALLOWANCE_MIB + (readers if readers > 32 else 0)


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
    return Load(f"{8 * scale} readers of chunks of 8 MiB", source, press, peak_mib=crowd_mib(8 * scale))


def read_ahead(folder: Path, scale: int) -> Load:
    source, press = streams(folder, 32 * scale, 64, (1, 512, 1024))
    name = f"{32 * scale} readers of 64 MiB, in calls of 1 MiB"
    return Load(name, source, press, lambda s: s["fuse"]["read_ahead_bytes_now"] / MIB, 48, crowd_mib(32 * scale))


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


def write_images(path: Path, count: int) -> Path:
    """Datasets of 16 MiB. They are virtual beyond the first, so that ten times as many take no more room."""
    with h5py.File(path, "w") as f:
        first = f.create_dataset("0", data=np.stack([IMAGE] * 4), chunks=(1, 256, 1024))
        for i in range(1, count):
            layout = h5py.VirtualLayout(first.shape, first.dtype)
            layout[...] = h5py.VirtualSource(".", "0", first.shape)
            f.create_virtual_dataset(str(i), layout)
    return path


def reports(folder: Path, readers: int, name: str, is_right: Callable[[bytes], bool]) -> Load:
    def read(dataset: Path) -> None:
        require(is_right((dataset / "stats" / name).read_bytes()), f"a wrong {name}")

    return Load(f"{readers} readers of `{name}`", write_images(folder / "images.h5", readers), together(readers, read))


def summaries(folder: Path, scale: int) -> Load:
    return reports(folder, 32 * scale, "summary.json", lambda text: json.loads(text)["max"] == IMAGE.max())


def previews(folder: Path, scale: int) -> Load:
    return reports(folder, 32 * scale, "preview.png", lambda picture: picture.startswith(b"\x89PNG"))


def values(folder: Path, scale: int) -> Load:
    return reports(
        folder, 32 * scale, "value.txt", lambda text: text.count(b"\n") == len(IMAGE) and text[:7] == b"0.0 1.0"
    )


def assembled(folder: Path, scale: int) -> Load:
    readers = 20 * scale
    images = [bench_detector.expected_image(frame) for frame in range(bench_detector.PATTERNS)]

    def press(daemon: Daemon) -> None:
        def read(frame: int) -> None:
            path = daemon.root / bench_detector.KEY / f"@index=0/@entries={frame}/@masked/@assembled/data.raw"
            with path.open("rb", buffering=0) as f:
                got = b"".join(iter(lambda: f.read(64 << 10), b""))
            require(got == images[frame % len(images)], "wrong bytes")

        with ThreadPoolExecutor(readers) as pool:
            list(pool.map(read, range(readers)))

    run = bench_detector.write_run(folder, 1, range(readers))
    return Load(f"{readers} readers of a masked, assembled frame", run, press, flags=(f"--inputs={folder}",))


def small_cache(folder: Path, scale: int) -> Load:
    readers = 8 * scale

    def press(daemon: Daemon) -> None:
        def read(frame: int) -> None:
            chain = f"@index=0/@entries={frame}/@masked/@mean=train/@assembled/@max=0/stats/mean.npy"
            image = np.frombuffer(bench_detector.expected_image(frame), "<f4").reshape(-1, 2 * bench_detector.SS + 40)
            got = np.load(daemon.root / bench_detector.KEY / chain)
            require(np.array_equal(got, np.fmax.reduce(image), equal_nan=True), "a wrong maximum")

        with ThreadPoolExecutor(readers) as pool:
            list(pool.map(read, range(readers)))

    run, flags = bench_detector.write_run(folder, 1, range(readers)), (f"--inputs={folder}", "--cache-size=16MiB")
    name = f"{readers} chains of reductions, in a cache of 16 MiB"
    return Load(name, run, press, peak_mib=16 + ALLOWANCE_MIB, flags=flags)
