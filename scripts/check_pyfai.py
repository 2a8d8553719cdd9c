"""Have pyFAI integrate the demo's powder rings with positions.npy, find them at their radius, and agree with @radial.

It runs the program of docs/detectors.md as it stands there. The rings were drawn with EXtra-geom's positions.
"""

import argparse
import contextlib
import re
import tempfile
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
DETECTOR = "MID_DET_AGIPD1M-1"
WAVELENGTH_METRES = 1.23984198e-6 / 9300


def integrate(root: Path) -> dict[str, Any]:
    """The names that the program leaves."""
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/detectors.md").read_text(), re.DOTALL)
    names: dict[str, Any] = {}
    with contextlib.chdir(root):
        exec(next(block for block in blocks if "pyFAI" in block), names)
    return names


def compare_profiles(key: Path, integrator: Any, inputs: Path) -> None:
    """Each frame over q, from the geometry; and over 2θ, from an array that pyFAI makes."""
    frames = np.load(key / "@slab/data.npy")
    integrator.wavelength = WAVELENGTH_METRES
    np.save(inputs / "angles.npy", integrator.center_array(frames.shape[1:], unit="2th_deg"))
    for path, unit, solid_angle in (
        (f"@radial={DETECTOR}.geom,2:27:0.25", "q_nm^-1", True),
        ("@slab/@radial=angles.npy,2:27:0.25", "2th_deg", False),
    ):
        options = {"unit": unit, "radial_range": (2, 27), "correctSolidAngle": solid_angle, "method": "no"}
        theirs = [integrator.integrate1d(frame, 100, mask=np.isnan(frame), **options) for frame in frames]
        expected = np.array([np.where(result.count > 0, result.intensity, np.nan) for result in theirs])
        # pyFAI works in float32.
        np.testing.assert_allclose(np.load(key / path / "data.npy"), expected, rtol=1e-5, atol=1e-6)
        places = np.loadtxt(key / path / "stats/mean.csv", delimiter=",", skiprows=1)[:, 0]
        np.testing.assert_allclose(places, theirs[0].radial, rtol=1e-5)
        if np.isfinite(expected).mean() < 0.8:
            raise SystemExit(f"FAILED: most bins of {path} are empty")
        print(f"{path}: {len(frames)} profiles agree")


def find_rings(radius: Any, intensity: Any) -> None:
    for ring in RINGS:
        near = abs(radius - ring) < 4 * WIDTH
        r, profile = radius[near], intensity[near]
        peak = profile - np.interp(r, r[[0, -1]], [profile[:2].mean(), profile[-2:].mean()])
        centre = np.average(r, weights=peak)
        width = np.trapezoid(peak, r) / peak.max() / np.sqrt(2 * np.pi)
        print(f"ring at {ring:.2f} mm: found at {centre:.3f}, {width:.3f} wide")
        if not (abs(centre - ring) < TOLERANCE and abs(width / WIDTH - 1) < 0.1):
            raise SystemExit(f"FAILED: it should be within {TOLERANCE} mm, and {WIDTH:.3f} wide")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runfs", default="./runfs")
    runfs, demo = parser.parse_args().runfs, ROOT / "testdata/demo/r0042"
    with (
        tempfile.TemporaryDirectory() as inputs,
        mounted(runfs, "mount", "--inputs", inputs, "--inputs", demo, demo) as daemon,
    ):
        names = integrate(daemon.root)
        find_rings(names["radius"], names["intensity"])
        compare_profiles(daemon.root / names["folder"] / "image.data/@masked", names["integrator"], Path(inputs))


if __name__ == "__main__":
    main()
