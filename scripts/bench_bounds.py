"""Press on each bound of docs/operating.md, with a load that reaches it and with ten times that.

It fails if a bound is passed, if the peak RSS is over its bound, or if a result is wrong.
The files take 2 GB under TMPDIR.
"""

import argparse
import contextlib
import json
import os
import resource
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bounds_data as data
import bounds_keys as keys
import bounds_names as names
from bounds import Load, Status, require
from mounting import Daemon, mounted

LOADS: tuple[Callable[[Path, int], Load], ...] = (
    *(data.cache, data.decodes, data.read_ahead, data.assembled, data.small_cache),
    *(data.passes, data.large_passes, data.summaries, data.previews, data.values),
    *(keys.middle, keys.middle_direct, keys.stream, keys.stream_direct, keys.long_mean),
    *(names.selectors, names.nodes, names.descriptors, names.index_cache, names.files, names.strings, names.full_cache),
)


@contextlib.contextmanager
def sampling(daemon: Daemon, gauge: Callable[[Status], float] | None) -> Iterator[list[float]]:
    samples: list[float] = []
    stop = threading.Event()

    def sample() -> None:
        last = False
        while gauge and not last:
            last = stop.wait(0.05)
            samples.append(gauge(json.loads((daemon.root / ".runfs/status.json").read_text())))

    with ThreadPoolExecutor(1) as pool:
        sampler = pool.submit(sample)
        try:
            yield samples
        finally:
            stop.set()
            sampler.result()


def measure(runfs: str, load: Load) -> bool:
    with mounted(runfs, "mount", *load.flags, load.source, log=Path(f"{load.source}.log")) as daemon:
        with sampling(daemon, load.gauge) as samples:
            start = time.perf_counter()
            load.press(daemon)
            seconds = time.perf_counter() - start
        peak, highest, decoded = daemon.peak_mib(), max(samples, default=0), daemon.chunks_decoded()
    gauged = f"{highest:,.0f}" if samples else ""
    print(f"| {load.name} | {seconds:.2f} | {decoded:,} | {gauged} | {peak:.0f} |", flush=True)
    return peak <= load.peak_mib and highest <= load.most


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("loads", nargs="*", help=f"only these, of {', '.join(load.__name__ for load in LOADS)}")
    parser.add_argument("--runfs", default="./runfs")
    parser.add_argument("--scale", type=int, nargs="+", default=[1, 10])
    args = parser.parse_args()
    chosen = [load for load in LOADS if load.__name__ in args.loads or not args.loads]
    if len(chosen) < len(args.loads):
        parser.error("there is no such load")
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
    print("| Load | Seconds | Decodes | Highest | Peak RSS, MiB |\n| --- | --: | --: | --: | --: |")
    held = True
    for load in chosen:
        for scale in args.scale:
            with tempfile.TemporaryDirectory() as folder:
                os.environ["XDG_CACHE_HOME"] = f"{folder}/cache"
                held &= measure(args.runfs, load(Path(folder), scale))
    require(held, "a bound was passed")


if __name__ == "__main__":
    main()
