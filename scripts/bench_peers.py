"""Time runfs beside its peers, with a warm disk cache, and print the table of docs/performance.md.

Every timing of runfs is on a new mount, and what it read is compared with what the peer read. The peer
is EXtra-data if it can be imported, and otherwise h5py. Each figure is the median of the repeats, in
which runfs and its peers take turns, with their range.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import bench_relating
import bench_small_calls
import numpy as np
from bench_jobs import Contender, Job, Jobs

REPOSITORY = Path(__file__).parents[1]

# A virtual machine may hand free memory back to its host within seconds. Touching that again costs
# several times what a load does, so each side starts on memory that has just been used.
TOUCHED_BYTES = 640 << 20


def timed(contender: Contender) -> tuple[float, Any]:
    with contender() as work:
        np.ones(TOUCHED_BYTES, "u1")
        start = time.perf_counter()
        result = work()
        return time.perf_counter() - start, result


def same(ours: Any, theirs: Any, rtol: float) -> bool:
    if isinstance(ours, bytes):
        return bool(ours == theirs)
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    if rtol and ours.shape == theirs.shape:
        return bool(np.allclose(ours, theirs, rtol=rtol, atol=0, equal_nan=True))
    return bool(np.array_equal(ours, theirs, equal_nan=ours.dtype.kind == "f"))


def one_round(job: Job) -> list[float]:
    took, ours = timed(job.runfs)
    seconds = [took]
    for name, peer in job.peers.items():
        took, theirs = timed(peer)
        if not len(ours) or not same(ours, theirs, job.rtol):
            raise SystemExit(f"{job.name}: runfs and {name} read different values")
        seconds.append(took)
        del theirs
    return seconds


def spread(values: Any, form: str, unit: str = "") -> str:
    return f"{np.median(values):{form}}{unit} ({values.min():{form}} to {values.max():{form}})"


def measure(job: Job, repeats: int, patience: float) -> None:
    one_round(job)  # warms the disk cache, and the caches of indexes that runfs and the peer keep
    deadline = time.monotonic() + patience
    rounds = [one_round(job)]
    while len(rounds) < repeats and time.monotonic() < deadline:
        rounds.append(one_round(job))
    runfs, *others = 1000 * np.array(rounds).T
    for name, theirs in zip(job.peers, others, strict=True):
        cells = job.name, spread(runfs, ".0f"), name, spread(theirs, ".0f"), spread(theirs / runfs, ".2f", "×")
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="only jobs whose names start so, such as plain, gzip or slow-key")
    parser.add_argument("--data", type=Path, help="keep the data here, for the next time (about 2.5 GB a scale)")
    parser.add_argument("--scale", type=int, default=1, help="how many times the data")
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--seconds", type=float, default=10, help="start no further repeat of a job after this long")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        data = (options.data or Path(scratch)).resolve()
        makers = Jobs(data, Path(scratch), options.scale)
        named = makers.by_name() | bench_relating.by_name(makers) | bench_small_calls.by_name(makers)
        if unknown := [start for start in options.jobs if not any(name.startswith(start) for name in named)]:
            parser.error(f"no job starts with {unknown[0]}; the jobs are {', '.join(named)}")
        build = ["go", "build", "-o", scratch, "./cmd/runfs", "./scripts/copyserver", "./scripts/delayserver"]
        subprocess.run(build, cwd=REPOSITORY, env={**os.environ, "CGO_ENABLED": "0"}, check=True)  # as in a release
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        data.mkdir(parents=True, exist_ok=True)
        jobs = [make() for name, make in named.items() if name.startswith(tuple(options.jobs or [""]))]
        os.sync()
        print("| Job | runfs, ms | Peer | Peer, ms | Speed of runfs |\n| --- | --: | --- | --: | --: |")
        for job in jobs:
            measure(job, options.repeats, options.seconds)


if __name__ == "__main__":
    main()
