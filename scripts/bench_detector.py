"""Show, through a mount, what a whole detector of real size costs.

  open    16 modules of 1,000,000 frames: opening the detector takes at most twice as long as entering the run
  frame   one masked, assembled frame of that run decodes only its own chunks
  stream  4 GB of masked, assembled frames keep the daemon within its cache and 100 MiB. Every byte is checked

Only `open` depends on the machine being quiet. The files take about 100 MB under TMPDIR.
"""

import json
import os
import statistics
import sys
import tempfile
import time
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from bounds import ALLOWANCE_MIB, DEFAULT_CACHE_MIB, require
from check_options import parse_checks
from mounting import mounted
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).parent / "fixtures"))
from exdf_writer import ExdfFile, Key, Unwritten, file_name, gzip

NAME = "SPB_DET_AGIPD1M-1"
MODULES, SS, FS = 16, 512, 128
PITCH = FS + 29
FRAMES_PER_TRAIN, TRAINS_PER_FILE = 200, 250
FRAMES_PER_FILE = FRAMES_PER_TRAIN * TRAINS_PER_FILE
FILES = 20
KEY = f"detectors/{NAME}-corr/image.data"
ASSEMBLED = f"{KEY}/@masked/@assembled"

# Few patterns, each compressed once. Every module of every frame has another than its neighbours.
PATTERNS = 19
RAMP = np.arange(SS * FS).reshape(SS, FS)
STORED: dict[str, list[NDArray[Any]]] = {
    "data": [(RAMP + n * RAMP.size).astype("<f4") for n in range(PATTERNS)],
    "mask": [(RAMP % (97 + n) == 0).astype("<u4") for n in range(PATTERNS)],
}


def pattern(frame: int, module: int) -> int:
    return (frame * 3 + module) % PATTERNS


def expected_image(frame: int) -> bytes:
    """Two columns of eight modules, with ss along x. The second column is turned by half a turn."""
    image = np.full((7 * PITCH + FS, 2 * SS + 40), np.nan, "<f4")
    for module in range(MODULES):
        n, y = pattern(frame, module), module % 8 * PITCH
        masked = np.where(STORED["mask"][n] != 0, np.nan, STORED["data"][n]).T
        if module < 8:
            image[y : y + FS, :SS] = masked[::-1]
        else:
            image[y : y + FS, -SS:] = masked[:, ::-1]
    return image.tobytes()


def write_geometry(folder: Path) -> None:
    lines = ["res = 5000", "min_ss = 0", f"max_ss = {SS - 1}", "min_fs = 0", f"max_fs = {FS - 1}"]
    for module in range(MODULES):
        y = module % 8 * PITCH
        values = (module, 0, y + FS, "x", "-y") if module < 8 else (module, 2 * SS + 40, y, "-x", "y")
        names = ("dim1", "corner_x", "corner_y", "ss", "fs")
        lines += [f"p{module}/{name} = {value}" for name, value in zip(names, values, strict=True)]
    (folder / f"{NAME}.geom").write_text("\n".join(lines))


def write_run(folder: Path, files: int, stored: range) -> Path:
    """Each module misses a few trains of its own, though none with stored frames."""
    chunks = {
        key: [zlib.compress(image.view("u1").reshape(-1, 4).T.tobytes()) for image in images]
        for key, images in STORED.items()
    }
    run = folder / "r0001"
    for module, sequence in np.ndindex(MODULES, files):
        first, source = 10000 + sequence * TRAINS_PER_FILE, f"{NAME}/CORR/{module}CH0:output"
        counts = np.full(TRAINS_PER_FILE, FRAMES_PER_TRAIN)
        counts[100 + module :: 50] = 0
        keys = {
            key: Key(Unwritten((counts.sum(), SS, FS), images[0].dtype), storage=gzip(1, SS, FS))
            for key, images in STORED.items()
        }
        keys |= {key: Key(Unwritten((counts.sum(),), "<u8")) for key in ("cellId", "pulseId")}
        path = run / file_name(1, f"AGIPD{module:02d}", sequence, "CORR")
        with ExdfFile(path, range(first, first + TRAINS_PER_FILE)) as f:
            f.instrument(source, "image", counts, keys)
            for key in STORED if stored.start // FRAMES_PER_FILE == sequence else ():
                dataset = f.h5[f"INSTRUMENT/{source}/image/{key}"].id
                for frame in stored:
                    dataset.write_direct_chunk((frame % FRAMES_PER_FILE, 0, 0), chunks[key][pattern(frame, module)])
    write_geometry(folder)
    return run


def check_open(runfs: str, folder: Path) -> None:
    run, times = write_run(folder, FILES, range(0)), []
    for _ in range(9):
        with mounted(runfs, "mount", "--no-index", run) as daemon:
            start = time.perf_counter()
            (daemon.root / "train_ids.npy").stat()
            entered = time.perf_counter()
            shape = json.loads(os.getxattr(daemon.root / KEY / "data.npy", "user.shape"))
            times.append((entered - start, time.perf_counter() - entered))
            require(shape == [FILES * FRAMES_PER_FILE, MODULES, SS, FS], f"the shape is {shape}")
            require(daemon.chunks_decoded() == 0, "frames were decoded")
    entering, opening = (statistics.median(column) for column in zip(*times, strict=True))
    print(f"  {MODULES * FILES} files: entering {entering * 1000:.0f} ms, then the detector {opening * 1000:.0f} ms")
    require(opening <= 2 * entering, "opening the detector took too long")


def check_frame(runfs: str, folder: Path) -> None:
    frame = FILES // 2 * FRAMES_PER_FILE + 8
    # The neighbours are stored too, so that a needless decode would be counted.
    run, wanted = write_run(folder, FILES, range(frame - 8, frame + 8)), expected_image(frame)
    cases = {
        f"{ASSEMBLED}/frames/{frame:08d}.tif": (2 * MODULES, wanted),
        f"{ASSEMBLED}/@roi=:2,:{SS}/frames/{frame:08d}.tif": (2, wanted[: 4 * SS]),
    }
    for path, (chunks, pixels) in cases.items():
        with mounted(runfs, "mount", "--inputs", folder, run) as daemon:
            content = (daemon.root / path).read_bytes()
            time.sleep(0.5)  # any reading ahead counts too
            print(f"  {path.removeprefix(KEY)}: {daemon.chunks_decoded()} chunks decoded")
            require(pixels in content, "wrong bytes")
            require(daemon.chunks_decoded() == chunks, f"{chunks} should have been decoded")


def check_stream(runfs: str, folder: Path) -> None:
    images = [expected_image(frame) for frame in range(PATTERNS)]
    trains = -(-4 * 10**9 // (len(images[0]) * FRAMES_PER_TRAIN))
    frames, limit = trains * FRAMES_PER_TRAIN, DEFAULT_CACHE_MIB + ALLOWANCE_MIB
    with mounted(runfs, "mount", "--inputs", folder, write_run(folder, 1, range(frames))) as daemon:
        start = time.perf_counter()
        with (daemon.root / ASSEMBLED / f"@index=:{trains}/data.raw").open("rb") as f:
            for frame in range(frames):
                require(f.read(len(images[0])) == images[frame % PATTERNS], f"wrong bytes in frame {frame}")
            require(f.read(1) == b"", "the key is too long")
        seconds, gigabytes = time.perf_counter() - start, frames * len(images[0]) / 1e9
        print(f"  {gigabytes:.1f} GB in {seconds:.1f} s")
        print(f"  {daemon.chunks_decoded()} decodes of {2 * MODULES * frames} chunks")
        print(f"  peak RSS {daemon.peak_mib():.0f} MiB, of {limit} allowed")
        require(daemon.peak_mib() <= limit, "the daemon took too much memory")


def main() -> None:
    checks, options = parse_checks(__doc__, globals())
    for name in options.checks or checks:
        print(name)
        with tempfile.TemporaryDirectory() as folder:
            checks[name](options.runfs, Path(folder))


if __name__ == "__main__":
    main()
