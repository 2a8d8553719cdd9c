"""Time @join on runs of 3,000 trains in six files, beside entering each run, and beside EXtra-data's union().

Each job is a new process without the index cache, and the figure is the median of five. The key's values are
compared. EXtra-data is left out unless it can be imported, and its time is without its start.
"""

import argparse
import importlib.util
import io
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "fixtures"))
from exdf_writer import MILLIMETRE, ExdfFile, Key, file_name

FILES, TRAINS_IN_FILE, FIRST_TRAIN = 6, 500, 1_712_000_000
MOTOR, DETECTOR = "HED_EXP/MOTOR/0", "HED_DET_AGIPD500K2G"
POSITIONS = np.linspace(0, 1, TRAINS_IN_FILE)


def write_runs(folder: Path, runs: int) -> None:
    """Each file is a copy of one, with its own train IDs."""
    ids = np.arange(FIRST_TRAIN, FIRST_TRAIN + TRAINS_IN_FILE, dtype="<u8")
    with ExdfFile(folder / "model", ids, libver="latest") as f:
        for number in range(20):
            f.control(f"HED_EXP/MOTOR/{number}", {"position": Key(POSITIONS, MILLIMETRE)})
        frames = {"data": Key(np.ones((len(ids), 2, 2), "<f4")), "cellId": Key(np.ones(len(ids), "<u2"))}
        for module in range(8):
            f.instrument(f"{DETECTOR}/CORR/{module}CH0:output", "image", 1, frames)
    model = (folder / "model").read_bytes()
    for run in range(1, runs + 1):
        (folder / f"r{run:04}").mkdir()
        for sequence in range(FILES):
            own = ids + (run * (FILES + 1) + sequence) * TRAINS_IN_FILE
            path = folder / f"r{run:04}" / file_name(run, "DA01", sequence)
            path.write_bytes(model.replace(ids.tobytes(), own.tobytes()))


def union(folder: Path) -> Any:
    from extra_data import DataCollection

    files = (sorted(map(str, run.iterdir())) for run in sorted(folder.glob("r*")))
    first, *others = (DataCollection.from_paths(paths, is_single_run=True, parallelize=False) for paths in files)
    return first.union(*others)[MOTOR, "position"].ndarray()


def timed(job: str, work: Callable[[], Any], rounds: int = 5) -> Any:
    seconds = []
    for _ in range(rounds):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    print(f"| {job} | {1000 * statistics.median(seconds):.0f} |", flush=True)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runfs", default="./runfs")
    parser.add_argument("--runs", type=int, default=100, help="each takes 2.5 MB under TMPDIR")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_runs(Path(folder), options.runs)

        def cat(path: str) -> Callable[[], bytes]:
            return lambda: subprocess.check_output([options.runfs, "cat", "--no-index", folder, path])

        print(f"| Job, on {options.runs} runs | ms |\n| --- | --: |")
        timed("Entering each, for `@runs.csv`", cat("@runs.csv"))
        timed("Joining, for `train_ids.npy`", cat("@join=r1:end/train_ids.npy"))
        timed("The detector's last frame", cat(f"@join=r1:end/detectors/{DETECTOR}-corr/image.data/@index=-1/data.npy"))
        read = [np.load(io.BytesIO(timed("One key of all", cat(f"@join=r1:end/sources/{MOTOR}/position/data.npy"))))]
        if importlib.util.find_spec("extra_data"):
            read.append(timed("The same by EXtra-data", partial(union, Path(folder)), rounds=3))
        if not all(np.array_equal(values, np.tile(POSITIONS, FILES * options.runs)) for values in read):
            sys.exit("the values are wrong")


if __name__ == "__main__":
    main()
