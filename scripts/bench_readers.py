"""The peers of bench_peers.py: how a scientist reads the same data without runfs."""

import importlib.util
import os
import subprocess
import sys
import zlib
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from bench_data import DETECTOR, FIRST_TRAIN, FRAME, MODULES, SCALAR, TILE_ROWS, TRACE, datasets, tile_corner

HAS_EXTRA_DATA = importlib.util.find_spec("extra_data") is not None
LIBRARY = "EXtra-data" if HAS_EXTRA_DATA else "h5py"
STACKER = "`AGIPD1M`" if HAS_EXTRA_DATA else "h5py"
MASKER = "`masked_data`" if HAS_EXTRA_DATA else "h5py"
HAS_EXTRA_GEOM = importlib.util.find_spec("extra_geom") is not None
ASSEMBLER = "EXtra-geom" if HAS_EXTRA_GEOM else "NumPy"


def open_run(run: Path) -> Any:
    """EXtra-data's processes only serve to fill its cache, which the round before the timed ones does."""
    from extra_data import RunDirectory

    return RunDirectory(run, parallelize=False)


def array(run: Path, source: str, key: str, roi: tuple[slice, ...] = ()) -> Any:
    if HAS_EXTRA_DATA:
        with open_run(run) as opened:
            return opened[source, key].ndarray(roi=roi)
    parts = [dataset[(slice(None), *roi)] for dataset in datasets(run, source, key)]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def trains(run: Path, train_ids: list[int]) -> Any:
    if HAS_EXTRA_DATA:
        key = open_run(run)[TRACE]
        return [key.train_from_id(train, keep_dims=True)[1] for train in train_ids]
    parts = datasets(run, *TRACE)
    return [parts[part][row : row + 1] for part, row in (divmod(train - FIRST_TRAIN, 5000) for train in train_ids)]


def scalar_in_new_process(run: Path) -> bytes:
    if HAS_EXTRA_DATA:
        read = f"import extra_data; a = extra_data.RunDirectory({str(run)!r}, parallelize=False)[{SCALAR!r}].ndarray()"
    else:
        path = f"CONTROL/{SCALAR[0]}/{SCALAR[1].replace('.', '/')}"
        files = f"map(h5py.File, sorted(glob.glob({str(run / '*.h5')!r})))"
        read = f"import glob, h5py, numpy; a = numpy.concatenate([f[{path!r}][:] for f in {files} if {path!r} in f])"
    return subprocess.check_output([sys.executable, "-c", f"{read}; import sys; sys.stdout.buffer.write(a.tobytes())"])


def whole_dataset(path: Path, name: str) -> Any:
    with h5py.File(path) as f:
        return f[name][()]


def inflated_on_all_cores(run: Path) -> Any:
    """Fetch stored chunks, and undo gzip and shuffle in threads, as EXtra-data's detector classes do."""
    chunks = [(dataset.id, row) for dataset in datasets(run, *DETECTOR) for row in range(len(dataset))]
    frames = np.empty((len(chunks), *FRAME), "u2")

    def load(frame: int) -> None:
        dataset, row = chunks[frame]
        stored = dataset.read_direct_chunk((row, 0, 0))[1]
        low, high = np.frombuffer(zlib.decompress(stored, bufsize=frames[frame].nbytes), "u1").reshape(2, *FRAME)
        np.left_shift(high, 8, out=frames[frame], dtype="u2")
        frames[frame] |= low

    with ThreadPool(len(os.sched_getaffinity(0))) as pool:
        pool.map(load, range(len(chunks)))
    return frames


def stacked(run: Path, masked: bool = False) -> Any:
    """Frames of all modules. The axes are swapped into runfs's order without a copy."""
    if HAS_EXTRA_DATA:
        from extra_data.components import AGIPD1M

        detector = AGIPD1M(open_run(run), raw=False)
        return (detector.masked_data() if masked else detector["image.data"]).ndarray().swapaxes(0, 1)
    files = [h5py.File(path) for path in sorted(run.glob("*.h5"))]
    groups = [f[f"INSTRUMENT/{MODULES}/CORR/{module}CH0:output/image"] for module, f in enumerate(files)]
    modules = np.empty((len(groups), *groups[0]["data"].shape), "f4")
    for module, group in zip(modules, groups, strict=True):
        group["data"].read_direct(module)
        if masked:
            module[group["mask"][()] != 0] = np.nan
    return modules.swapaxes(0, 1)


def assembled_by_extra_geom(modules: Any) -> Any:
    from extra_geom import AGIPD_1MGeometry
    from extra_geom.base import GeometryFragment

    def fragment(y: int, x: int, direction: int) -> Any:
        corner, ss, fs = np.array([[x, y, 0], [direction, 0, 0], [0, -direction, 0]]) * AGIPD_1MGeometry.pixel_size
        return GeometryFragment(corner, ss, fs, TILE_ROWS, FRAME[1])

    tiles = [[fragment(*tile_corner(module, tile)) for tile in range(8)] for module in range(16)]
    return AGIPD_1MGeometry(tiles).position_modules(modules)[0]


def assembled(modules: Any) -> Any:
    """Copy each tile into its place."""
    if HAS_EXTRA_GEOM:
        return assembled_by_extra_geom(modules)
    places = {}
    for module, tile in np.ndindex(16, 8):
        y, x, direction = tile_corner(module, tile)
        places[module, tile] = (y - FRAME[1], x, direction) if direction > 0 else (y, x - TILE_ROWS, direction)
    ys, xs, _ = zip(*places.values(), strict=True)
    images = np.full((len(modules), max(ys) - min(ys) + FRAME[1], max(xs) - min(xs) + TILE_ROWS), np.nan, "f4")
    for (module, tile), (y, x, direction) in places.items():
        pixels = modules[:, module, TILE_ROWS * tile : TILE_ROWS * (tile + 1)][:, ::direction, ::-direction]
        images[:, y - min(ys) :, x - min(xs) :][:, : FRAME[1], :TILE_ROWS] = pixels.swapaxes(1, 2)
    return images
