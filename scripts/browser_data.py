"""The folder that check_browser.py serves."""

import os
import shutil
import sys
import zlib
from pathlib import Path

import h5py
import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "fixtures"))
from exdf_writer import MILLIMETRE, ExdfFile, Key, file_name

TESTDATA = Path(__file__).parent.parent / "testdata"
MARKUP = """<img src=x onerror="document.title='run'"><b id='injected'>&amp; 100% #? $(x)"""
LONG_TEXT = " ".join(f"word{i}" for i in range(2000))
SCAN_TRAINS = 240
MANY_RUNS = 1200


def write_scan(run: Path) -> None:
    """Over 100,000 values, at 6 positions of one motor and 4 of another."""
    train = np.arange(SCAN_TRAINS)
    x, y = train // 40 * 0.5, train // 10 % 4 * 2.0
    traces = np.random.default_rng(1).normal((np.exp(-((x - 1.4) ** 2)) + y / 20)[:, None], 2, (SCAN_TRAINS, 500))
    with ExdfFile(run / file_name(4, "DA01", 0), 10000 + train) as f:
        f.control("LAB/STAGE", {"x": Key(x, MILLIMETRE), "y": Key(y, MILLIMETRE), "speed": Key(0 * x + 2.5)})
        f.control("LAB/SHUTTER", {"state": Key(np.where(train < 3, "=SHUT", "OPEN"))})
        f.instrument("LAB/ADC:output", "data", 1, {"trace": Key(traces.astype("f4"))})


def write_bad_chunk(run: Path) -> None:
    """Trains 10004 and 10005 share a chunk that is spoilt, and so do 10010 and 10011."""
    path = run / file_name(2, "DA01", 0)
    frames = Key(np.arange(12 * 64, dtype="u2").reshape(12, 8, 8), storage={"chunks": (2, 8, 8), "fletcher32": True})
    with ExdfFile(path, range(10000, 10012)) as f:
        f.instrument("CAM:out", "data", 1, {"frame": frames})
        stored = f.h5["INSTRUMENT/CAM:out/data/frame"].id
        offsets = [stored.get_chunk_info(chunk).byte_offset for chunk in (2, 5)]
    with path.open("r+b") as file:
        for offset in offsets:
            file.seek(offset)
            file.write(b"spoilt")


def write_many_sources(run: Path) -> None:
    with ExdfFile(run / file_name(3, "DA01", 0), range(10000, 10002)) as f:
        for i in range(260):
            f.instrument(f"CAM{i}:out", "data", 1, {"level": Key(np.zeros(1 if i == 7 else 2))})


def write_many_runs(folder: Path) -> None:
    """Hard links to a few files, whose runs have from 1 to 12 trains."""
    for number in range(MANY_RUNS):
        path = folder / f"r{number:04d}" / file_name(1, "DA01", 0)
        if number < 12:
            with ExdfFile(path, range(10000, 10001 + number), metadata={"sample": f"sample {number % 3}"}) as f:
                f.control("MOTOR", {"x": Key(np.zeros(1 + number))})
        else:
            path.parent.mkdir()
            os.link(folder / f"r{number % 12:04d}" / path.name, path)


def write_plain(path: Path) -> None:
    random = np.random.default_rng(2)
    with h5py.File(path, "w") as f:
        f.create_dataset(MARKUP, data=np.arange(60).reshape(3, 4, 5)).attrs.update({MARKUP: MARKUP, "long": LONG_TEXT})
        f["stack"] = random.random((5, 3, 20, 30), "f4")
        f["photo"] = random.integers(0, 256, (6, 8, 3), "u1")
        f["decades"] = np.array([[1.0, 10], [100, np.nan]])
        f["large"], f["title"] = np.uint64(2**64 - 1), MARKUP
        f["records"] = np.array([(1, 2.5), (3, 4.5)], [("n", "i4"), ("x", "f4")])
        f.create_dataset("sparse", (100_000, 100_000), "f4", chunks=(100, 100))[:100, :100] = 1
        data = f.create_group("spectrum")
        data.attrs.update(NX_class="NXdata", signal="counts", axes="energy")
        data["energy"], data["counts"] = 700 + np.arange(11.0) ** 2 / 5, random.random(11) * 100
        data["counts_errors"], data["energy"].attrs["units"] = random.random(11) * 9, "eV"
        # Its mean takes inflating 33 GB.
        slow = f.create_dataset("slow", (2000, 2048, 2048), "f4", chunks=(1, 2048, 2048), compression="gzip")
        chunk = zlib.compress(np.ones((2048, 2048), "f4").tobytes(), 9)
        for frame in range(len(slow)):
            slow.id.write_direct_chunk((frame, 0, 0), chunk)


def write_site(folder: Path) -> None:
    shutil.copytree(TESTDATA / "field/short", folder / "r0001")
    write_bad_chunk(folder / "r0002")
    write_many_sources(folder / "r0003")
    write_scan(folder / "r0004")
    shutil.copytree(TESTDATA / "demo/r0042", folder / "r0042")
    write_many_runs(folder / "many")
    write_plain(folder / "plain.h5")
