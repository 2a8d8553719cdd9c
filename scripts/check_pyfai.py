"""Have pyFAI integrate the demo's powder rings with positions.npy, and find them at their radius.

It runs the program of docs/detectors.md as it stands there. The rings were drawn with EXtra-geom's positions.
"""

import argparse
import contextlib
import re
from pathlib import Path
from typing import Any

import numpy as np
from mounting import mounted

ROOT = Path(__file__).resolve().parents[1]
# Those of scripts/fixtures/demo_detector.py, in millimetres.
RINGS = 0.2 * np.array([38, 66, 81, 109, 132])
# A quarter of a pixel. Corners in place of centres, or a module upside down, would blur or move a ring.
TOLERANCE = 0.05
WIDTH = 0.2 * 1.8


def integrate(runfs: str, program: str) -> Any:
    demo, names = ROOT / "testdata/demo/r0042", dict[str, Any]()
    with mounted(runfs, "mount", "--inputs", demo, demo) as daemon, contextlib.chdir(daemon.root):
        exec(program, names)
    return names["radius"], names["intensity"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runfs", default="./runfs")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/detectors.md").read_text(), re.DOTALL)
    radius, intensity = integrate(parser.parse_args().runfs, next(block for block in blocks if "pyFAI" in block))
    for ring in RINGS:
        near = abs(radius - ring) < 4 * WIDTH
        r, profile = radius[near], intensity[near]
        peak = profile - np.interp(r, r[[0, -1]], [profile[:2].mean(), profile[-2:].mean()])
        centre = np.average(r, weights=peak)
        width = np.trapezoid(peak, r) / peak.max() / np.sqrt(2 * np.pi)
        print(f"ring at {ring:.2f} mm: found at {centre:.3f}, {width:.3f} wide")
        if not (abs(centre - ring) < TOLERANCE and abs(width / WIDTH - 1) < 0.1):
            raise SystemExit(f"FAILED: it should be within {TOLERANCE} mm, and {WIDTH:.3f} wide")


if __name__ == "__main__":
    main()
