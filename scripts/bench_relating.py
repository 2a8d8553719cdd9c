"""The rows of bench_peers.py that relate a key to another, or to an array."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bench_readers as peers
import numpy as np
from bench_bins import radial_profiles, weighted_spectrum
from bench_data import DETECTOR, FRAME, detector_run, once
from bench_jobs import Job, Jobs, direct, key_path, through
from bench_readers import LIBRARY

# About a quarter of the noisy frames have so many pixels of three standard deviations or more.
LIT, ENOUGH = 5090, 95


def inputs(jobs: Jobs) -> Path:
    def write(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        np.save(folder / "dark.npy", np.random.default_rng(7).normal(4900, 10, FRAME))

    return once(jobs.data / "inputs", write)


def less_a_dark(jobs: Jobs) -> Job:
    run, folder = detector_run(jobs.data, "noisy", "gzip", jobs.scale), inputs(jobs)

    def peer() -> Any:
        """Frame by frame, which spares NumPy a copy of four times the size, and is the faster."""
        dark = np.load(folder / "dark.npy")
        return [(frame - dark).sum() for frame in peers.array(run, *DETECTOR)]

    runfs = through([*jobs.mount, "--inputs", folder, run], key_path(*DETECTOR, "@minus=dark.npy/@sum/data.npy"))
    return Job(f"{jobs.size} of gzip frames, less a dark, summed", runfs, {f"{LIBRARY} and NumPy": direct(peer)}, 1e-12)


def mean_of_hits(jobs: Jobs) -> Job:
    run = detector_run(jobs.data, "noisy", "gzip", jobs.scale)

    def peer() -> Any:
        frames = peers.array(run, *DETECTOR)
        return frames[[np.count_nonzero(frame >= LIT) >= ENOUGH for frame in frames]].mean(axis=0)

    path = key_path(*DETECTOR, f"@where=@histogram={LIT}:end,{ENOUGH}:end/stats/mean.npy")
    others = {f"{LIBRARY} and NumPy": direct(peer)}
    return Job("The mean of the frames with enough lit pixels", through([*jobs.mount, run], path), others, 1e-12)


def by_name(jobs: Jobs) -> dict[str, Callable[[], Job]]:
    return {
        "relate-dark": lambda: less_a_dark(jobs),
        "relate-hits": lambda: mean_of_hits(jobs),
        "relate-radial": lambda: radial_profiles(jobs),
        "relate-spectrum": lambda: weighted_spectrum(jobs),
    }
