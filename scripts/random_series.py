"""Write seeded random openPMD series in BP4 and BP5, and compare a mount of them with what openPMD-api reads."""

import argparse
import json
import os
import sys
import tempfile
import traceback
from pathlib import Path

import numpy as np
from mounting import mounted

sys.path.insert(0, str(Path(__file__).parent / "fixtures"))
from adios_series import ENCODINGS, Component, Simulation, read


def name_of(seed: int) -> tuple[str, str]:
    """Each six seeds in a row have every engine with every encoding."""
    encoding = list(ENCODINGS)[seed % 3]
    return f"seed{seed}/sim{'_%T' if encoding == 'file' else ''}.bp{4 + seed % 2}", encoding


def compare_train(root: Path, c: Component, rng: np.random.Generator) -> None:
    train = f"trains/{c.iteration}.npy"
    np.testing.assert_array_equal(np.load(root / c.key / train), c.entries, f"{c.key}/{train}", strict=True)
    for name, value in c.attributes.items():
        np.testing.assert_equal(json.loads(os.getxattr(root / c.key / train, f"user.attr.{name}")), value, name)
    if c.entries.ndim > 1:
        # Every iteration has at least two values on each axis but the clock's.
        slices = [slice(int(rng.integers(min(n, 2))), None, int(rng.integers(1, 4))) for n in c.entries.shape[1:]]
        roi = "@roi=" + ",".join(f"{s.start}:end:{s.step}" for s in slices)
        np.testing.assert_array_equal(np.load(root / c.key / roi / train), c.entries[:, *slices], roi, strict=True)


def compare(root: Path, source: Path, seed: int) -> int:
    components, rng = list(read(source)), np.random.default_rng(seed)
    keys = sorted({c.key for c in components})
    listed = [p for pattern in ("meshes/*", "particles/*/*") for p in root.glob(f"sources/{pattern}") if p.is_dir()]
    np.testing.assert_equal(sorted(str(p.relative_to(root)) for p in listed), keys)
    np.testing.assert_equal((root / "problems.txt").read_text(), "")
    trains = sorted({c.iteration for c in components})
    np.testing.assert_array_equal(np.load(root / "train_ids.npy"), trains)
    for key in keys:
        counts = {c.iteration: len(c.entries) for c in components if c.key == key}
        np.testing.assert_array_equal(np.load(root / key / "counts.npy"), [counts.get(t, 0) for t in trains], key)
    for c in components:
        compare_train(root, c, rng)
    return len(components)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runfs", default="./runfs", help="the binary to check")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=60, help="the number of seeds")
    options = parser.parse_args()
    seeds, compared, failed = range(options.first, options.first + options.count), 0, 0
    with tempfile.TemporaryDirectory() as scratch:
        data, log = Path(scratch) / "data", Path(scratch) / "mount.log"
        for seed in seeds:
            name, encoding = name_of(seed)
            Simulation(seed).write(data / name, encoding)
        with mounted(Path(options.runfs).resolve(strict=True), "mount", data, log=log) as daemon:
            for seed in seeds:
                name, _ = name_of(seed)
                try:
                    compared += compare(daemon.root / name, data / name, seed)
                except Exception:
                    print(f"FAIL {name}\n{traceback.format_exc()}", flush=True)
                    failed += 1
        if failed:
            print(log.read_text()[-4000:])
    print(f"{len(seeds) - failed} series agree in {compared} components, {failed} failed")
    return 1 if failed or not compared else 0


if __name__ == "__main__":
    sys.exit(main())
