"""Time runfs on ADIOS2 datasets beside ADIOS2 and openPMD-api in process, with a warm disk cache.

It runs in .ci/envs/openpmd.txt, but for the jobs with Blosc, which need scripts/fixtures/environment-mpi.txt.
Every timing of runfs is on a new mount, and what it read is compared with what the peer read.
"""

import argparse
import itertools
import json
import os
import statistics
import struct
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import adios2.bindings as adios
import numpy as np
from mounting import mounted
from numpy.typing import NDArray

SHAPE, WRITERS, ROWS = (256, 512, 512), 256, 7
BLOSC = {"blosc": {}, "blosc-zstd": {"compressor": "zstd", "clevel": "1", "doshuffle": "BLOSC_BITSHUFFLE"}}
Timing = tuple[float, NDArray[Any]]


def write_field(path: Path, cuts: int, blosc: str) -> None:
    """256 MiB of float32, a smooth wave with noise in its last bits, cut so many times along each axis."""
    context, rng = adios.ADIOS(), np.random.default_rng(0)
    io = context.DeclareIO("field")
    engine, count = io.Open(str(path), adios.Mode.Write), [length // cuts for length in SHAPE]
    variable = io.DefineVariable("field", np.zeros(1, "f4"), SHAPE, [0, 0, 0], count)
    if blosc:
        variable.AddOperation("blosc", BLOSC[blosc])
    engine.BeginStep()
    for start in itertools.product(*(range(0, length, n) for length, n in zip(SHAPE, count, strict=True))):
        z, y, x = np.ogrid[tuple(slice(at, at + n) for at, n in zip(start, count, strict=True))]
        variable.SetSelection((start, count))
        engine.Put(variable, (np.sin((z + y + x) / 99) + rng.normal(2, 1e-5, count)).astype("f4"), adios.Mode.Sync)
    engine.EndStep()
    engine.Close()


def read_field(path: Path, start: list[int], count: list[int]) -> Timing:
    began, context = time.perf_counter(), adios.ADIOS()
    io = context.DeclareIO("field")
    engine, values = io.Open(str(path), adios.Mode.ReadRandomAccess), np.empty(count, "f4")
    variable = io.InquireVariable("field")
    variable.SetSelection((start, count))
    engine.Get(variable, values, adios.Mode.Sync)
    engine.Close()
    return time.perf_counter() - began, values


def write_steps(path: Path, steps: int) -> None:
    """Write what the last writer would, and then give each of the others a copy of its metadata."""
    import openpmd_api as api

    options = {"iteration_encoding": "variable_based", "adios2": {"engine": {"preferred_flush_target": "buffer"}}}
    series = api.Series(str(path), api.Access.create, json.dumps(options))
    for number in range(steps):
        iteration = series.write_iterations()[number]
        for record, name in itertools.product("EB", "xyz"):
            component = iteration.meshes[record][name]
            component.reset_dataset(api.Dataset(np.dtype("f4"), [ROWS * WRITERS, 4, 4]))
            component.store_chunk(np.full((ROWS, 4, 4), number, "f4"), [ROWS * (WRITERS - 1), 0, 0], [ROWS, 4, 4])
        iteration.close()
    series.close()
    index, metadata = (path / "md.idx").read_bytes(), (path / "md.0").read_bytes()
    with (path / "md.idx").open("wb") as new_index, (path / "md.0").open("wb") as new_metadata:
        new_index.write(index[:64] + struct.pack("<c4Q", b"w", 24 + 8 * WRITERS, WRITERS, 1, 1) + bytes(8 * WRITERS))
        for _, _, at, _, _, position in struct.iter_unpack("<c5Q", index[64 + 41 :]):
            variables, attributes = struct.unpack_from("<2Q", metadata, at + 8)
            words = np.frombuffer(metadata, "<u8", variables // 8, at + 24)
            records = np.where(words == ROWS * (WRITERS - 1), ROWS * np.arange(WRITERS, dtype="u8")[:, None], words)
            sizes = np.array([variables] * WRITERS + [attributes] + [0] * (WRITERS - 1), "<u8")
            step = sizes.tobytes() + records.tobytes() + metadata[at + 24 + variables :][:attributes]
            fields = [24 + 8 * WRITERS, new_metadata.tell(), 8 + len(step), 0, *[position] * WRITERS]
            new_index.write(b"s" + np.array(fields, "<u8").tobytes())
            new_metadata.write(struct.pack("<Q", len(step)) + step)


def read_last_mesh(path: Path, steps: int) -> Timing:
    import openpmd_api as api

    began = time.perf_counter()
    series = api.Series(str(path), api.Access.read_only, json.dumps({"defer_iteration_parsing": True}))
    iteration = series.iterations[steps - 1].open()
    values = iteration.meshes["E"]["x"].load_chunk()
    series.flush()
    took = time.perf_counter() - began
    series.close()
    return took, values


@dataclass
class Job:
    source: Path
    write: Callable[[], None]
    path: str
    peer: Callable[[], Timing]
    from_start: bool = False  # the time includes that of starting and mounting
    seen_before: bool = False  # the index cache has it


def jobs(data: Path, cuts: int, steps: int) -> dict[str, Job]:
    def of_field(blosc: str, selector: str, start: list[int], count: list[int]) -> Job:
        source = data / f"field_{cuts}{blosc}.bp5"
        path = f"sources/variables/field/{selector}data.npy"
        return Job(source, lambda: write_field(source, cuts, blosc), path, lambda: read_field(source, start, count))

    def of_steps(seen: bool) -> Job:
        source, path = data / f"steps_{steps}.bp5", f"sources/meshes/E.x/trains/{steps - 1}.npy"
        return Job(source, lambda: write_steps(source, steps), path, lambda: read_last_mesh(source, steps), True, seen)

    whole: Any = ("", [0, 0, 0], list(SHAPE))
    plane: Any = ("@roi=100/", [100, 0, 0], [1, *SHAPE[1:]])
    return {
        "field": of_field("", *whole),
        "plane": of_field("", *plane),
        "blosc": of_field("blosc", *whole),
        "blosc-zstd": of_field("blosc-zstd", *whole),
        "blosc-plane": of_field("blosc", *plane),
        "steps": of_steps(False),
        "steps-again": of_steps(True),
    }


def measure(runfs: Path, name: str, job: Job, repeats: int, alone: bool) -> None:
    ours, theirs, peak = [], [], 0.0
    for _ in range(1 + repeats):  # the first round warms the caches
        started = time.perf_counter()
        with mounted(runfs, "mount", f"--no-index={not job.seen_before}", job.source) as daemon:
            began = started if job.from_start else time.perf_counter()
            values = np.load(daemon.root / job.path)
            ours.append(time.perf_counter() - began)
            peak, blocks = max(peak, daemon.peak_mib()), daemon.chunks_decoded()
        took, wanted = (np.nan, values) if alone else job.peer()
        theirs.append(took)
        if not values.any() or not np.array_equal(values.ravel(), wanted.ravel()):
            raise SystemExit(f"{name}: runfs and its peer read different values")
        del values, wanted
    own, peer = (1000 * statistics.median(seconds[1:]) for seconds in (ours, theirs))
    print(f"| {name} | {own:.1f} | {peer:.1f} | {peer / own:.2f}× | {blocks} | {peak:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=jobs(Path(), 1, 1))
    parser.add_argument("--runfs", type=Path, default=Path("runfs"))
    parser.add_argument("--data", type=Path, help="keep the data here, for the next time")
    parser.add_argument("--cuts", type=int, default=4, help="of the field, along each of three axes; a power of 2")
    parser.add_argument("--steps", type=int, default=1000, help="each has 220 kB of metadata")
    parser.add_argument("--repeats", type=int, default=9, help="0 only writes the data")
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        named = jobs((options.data or Path(scratch)).resolve(), options.cuts, options.steps)
        for job in (named[name] for name in options.jobs):
            if not job.source.exists():
                job.write()
                time.sleep(2)  # the index cache takes nothing newer
        print("| Job | runfs, ms | Peer, ms | Speed of runfs | Reads of blocks | Peak MiB |\n" + "| --- " * 6 + "|")
        for name in options.jobs if options.repeats else []:
            measure(options.runfs.resolve(strict=True), name, named[name], options.repeats, options.no_peer)


if __name__ == "__main__":
    main()
