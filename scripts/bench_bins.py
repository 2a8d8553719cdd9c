"""The rows of bench_peers.py that put values in bins."""

import importlib.util
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bench_readers as peers
import h5py
import numpy as np
from bench_data import FRAME, MODULES, TILE_ROWS, geometry, modules_run, once, tile_corner
from bench_jobs import Job, Jobs, direct, through

PIXEL_METRES, DISTANCE_METRES, WAVELENGTH_METRES = 200e-6, 0.3, 1.3e-10
Q_RANGE, Q_BINS = (0, 18), 360
ELECTRON_KG, LIGHT_SPEED, ELECTRONVOLT = 9.1093837015e-31, 299792458.0, 1.602176634e-19
PARTICLES = 16 << 20
SPECIES = "data/0/particles/electrons"


def pixel_centres() -> Any:
    """z, y and x of each pixel of the slab, less the distance."""
    centres = np.zeros((16, FRAME[0] // TILE_ROWS, TILE_ROWS, FRAME[1], 3))
    ss, fs = np.indices((TILE_ROWS, FRAME[1])) + 0.5
    for module, tile in np.ndindex(centres.shape[:2]):
        y, x, direction = tile_corner(module, tile)
        centres[module, tile, ..., 1], centres[module, tile, ..., 2] = y - direction * fs, x + direction * ss
    return centres.reshape(-1, FRAME[1], 3) * PIXEL_METRES


def pyfai_integrator() -> Callable[[Any], Any]:
    """Its sparse matrix is built by the first call."""
    from pyFAI.detectors import Detector
    from pyFAI.integrator.azimuthal import AzimuthalIntegrator

    centres = pixel_centres()
    detector = Detector(PIXEL_METRES, PIXEL_METRES, max_shape=centres.shape[:2], orientation=3)
    detector.IS_CONTIGUOUS = False
    square = np.array([[0, -1, -1], [0, 1, -1], [0, 1, 1], [0, -1, 1]]) * PIXEL_METRES / 2
    detector.set_pixel_corners(centres[:, :, None] + square)
    integrator = AzimuthalIntegrator(dist=DISTANCE_METRES, detector=detector, wavelength=WAVELENGTH_METRES)
    integrator.empty = np.nan
    options = {"unit": "q_nm^-1", "radial_range": Q_RANGE, "method": ("no", "csr", "cython")}
    return lambda frame: integrator.integrate1d(frame.reshape(centres.shape[:2]), Q_BINS, **options).intensity


def radial_profiles(jobs: Jobs) -> Job:
    name = f"Radial profiles of {64 * jobs.scale} masked AGIPD frames"

    def write(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        (folder / "beam.geom").write_text(f"clen = {DISTANCE_METRES}\nwavelength = {WAVELENGTH_METRES}\n{geometry()}")

    run, inputs = modules_run(jobs.data, jobs.scale), once(jobs.data / "beam", write)
    bins = f"{Q_RANGE[0]}:{Q_RANGE[1]}:{(Q_RANGE[1] - Q_RANGE[0]) / Q_BINS}"
    path = f"detectors/{MODULES}-corr/image.data/@masked/@radial=beam.geom,{bins}/data.npy"
    others = {}
    if importlib.util.find_spec("pyFAI"):
        integrate = pyfai_integrator()
        others[f"{peers.MASKER} and pyFAI"] = direct(lambda: list(map(integrate, peers.stacked(run, masked=True))))
    else:
        print(f"{name}: its peer needs pyFAI")
    # pyFAI's q is float32, so a few pixels fall on the other side of an edge.
    return Job(name, through([*jobs.mount, "--inputs", inputs, run], path), others, 1e-2)


def particles_file(jobs: Jobs) -> Path:
    """256 MiB of electrons: three components of momentum in units of mc, and a weighting, as float32."""

    def write(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        rng, count = np.random.default_rng(8), PARTICLES * jobs.scale
        with h5py.File(folder / "particles.h5", "w") as f:
            f.attrs.update(openPMD=np.bytes_("1.1.0"), basePath=np.bytes_("/data/%T/"))
            f.attrs.update(particlesPath=np.bytes_("particles/"), iterationEncoding=np.bytes_("groupBased"))
            species = f.create_group(SPECIES)
            mass = {"value": ELECTRON_KG, "shape": np.array([count], "u8"), "unitSI": 1.0, "macroWeighted": 0}
            species.create_group("mass").attrs.update(mass)
            species.create_group("momentum").attrs["macroWeighted"] = 0
            spreads = {"momentum/x": (0, 5), "momentum/y": (0, 5), "momentum/z": (450, 200), "weighting": (5e4, 5e3)}
            for name, (mean, std) in spreads.items():
                dataset = species.create_dataset(name, (count,), "f4")
                dataset.attrs["unitSI"] = 1.0 if name == "weighting" else ELECTRON_KG * LIGHT_SPEED
                for first in range(0, count, PARTICLES):
                    dataset[first : first + PARTICLES] = mean + std * rng.standard_normal(PARTICLES, "f4")

    return once(jobs.data / f"particles-{jobs.scale}", write) / "particles.h5"


def weighted_spectrum(jobs: Jobs) -> Job:
    file = particles_file(jobs)

    def peer() -> Any:
        """In pieces that stay in the processor's cache, which is the faster, and in float64 like runfs."""
        spectrum, rest_ev = np.zeros(100), ELECTRON_KG * LIGHT_SPEED**2 / ELECTRONVOLT
        with h5py.File(file) as f:
            momenta, weighting = [f[f"{SPECIES}/momentum/{axis}"] for axis in "xyz"], f[f"{SPECIES}/weighting"]
            for piece in (slice(first, first + (1 << 18)) for first in range(0, len(weighting), 1 << 18)):
                squared = sum(np.square(momentum[piece], dtype="f8") for momentum in momenta)
                energy = rest_ev * squared / (np.sqrt(squared + 1) + 1)
                spectrum += np.histogram(energy, 100, (0, 5e8), weights=weighting[piece].astype("f8"))[0]
        return spectrum

    runfs = through([*jobs.mount, file], "sources/particles/electrons/weighting/@by=energy,0:5e8:5e6/stats/sum.npy")
    name = f"A weighted spectrum of {16 * jobs.scale} million particles"
    return Job(name, runfs, {"h5py and `np.histogram`": direct(peer)}, 1e-9)
