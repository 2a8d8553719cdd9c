"""Have DIALS, CBFlib, fabio, h5py and h5dump read a made-up Eiger's and AGIPD's frames from a mount.

    check_diffraction.py [--runfs BINARY] [CHECK...]

It runs in DIALS's own Python.
"""

import os
import shutil
import sys
from pathlib import Path
from typing import Any

import fabio
import h5py
import numpy as np
from dials.array_family import flex
from dxtbx.model.experiment_list import ExperimentList, ExperimentListFactory
from mounted_checks import main, run, same
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

# isort: split
import eiger
from exdf_writer import ExdfFile, Key, Unwritten, file_name, gzip

RANDOM = np.random.default_rng(16)
DATA = Path("../data")  # from the folder in which a check runs
STACK = "scan_master.h5/entry/data/@stack"
EIGER_SPOTS = np.array([(0, 100, 200), (1, 700, 900), (3, 400, 60), (4, 1000, 515)])  # frame, row, column
AGIPD = "SPB_DET_AGIPD1M-1"
DETECTOR = f"r0001/detectors/{AGIPD}-corr"
# The first pixel of two modules, as x and y from the beam. Their rows run along x, and their columns down y.
CORNERS = {0: (-520, 140), 9: (10, -20)}
AGIPD_SPOTS = np.array([(0, 100, 30), (0, 400, 90), (9, 250, 64)])  # module, row, column
TRAINS, FRAMES = 11, 100  # over 4 GiB, of which only the last frame is stored


def with_spots(shape: tuple[int, ...], spots: NDArray[Any]) -> NDArray[Any]:
    images = RANDOM.poisson(2, shape)
    for image, row, column in spots:
        images[image, row - 1 : row + 2, column - 1 : column + 2] = np.outer([1, 2, 1], [1, 2, 1]) * 2000
    return images


EIGER_IMAGES = with_spots((5, 1065, 1030), EIGER_SPOTS).astype("u4")
EIGER_IMAGES[:, 514:551] = 2**32 - 1
EIGER_IMAGES[:, 40, 50:60] = 2**32 - 2
EIGER_MASK = np.zeros(EIGER_IMAGES.shape[1:], "u4")
EIGER_MASK[799:802, 299:302] = 8  # hot pixels, which the detector has left in the frames
EIGER_IMAGES[:, EIGER_MASK > 0] = 9000
EIGER_PIXELS = np.where(EIGER_MASK, -1, EIGER_IMAGES.astype("i4"))
AGIPD_FRAME = (with_spots((16, 512, 128), AGIPD_SPOTS) + 0.25).astype("f4")
AGIPD_FRAME[[module not in CORNERS for module in range(16)]] = np.nan


def write(data: Path, inputs: Path) -> None:
    eiger.write_master(data / "scan_master.h5", EIGER_IMAGES, (510.5, 480.25), 3, **gzip(1, 1065, 1030, level=1))
    with h5py.File(data / "scan_master.h5", "r+") as f:
        eiger.put(f, f"{eiger.DETECTOR}/pixel_mask", EIGER_MASK)
    shutil.copy(data / "scan_master.h5", data / "reversed_master.h5")
    with h5py.File(data / "reversed_master.h5", "r+") as f:
        f[eiger.OMEGA].attrs["vector"] = [1.0, 0, 0]
    geometry = "clen = 0.11\nphoton_energy = 9300\nres = 5000\ndim0 = %\ndim2 = ss\ndim3 = fs\ncoffset = 0.01\n"
    for module, (x, y) in CORNERS.items():
        panel = {"dim1": module, "min_ss": 0, "max_ss": 511, "min_fs": 0, "max_fs": 127, "ss": "+x", "fs": "-y"}
        panel |= {"corner_x": x, "corner_y": y}
        geometry += "".join(f"p{module}/{name} = {value}\n" for name, value in panel.items())
        path = data / "r0001" / file_name(1, f"AGIPD{module:02d}", 0, "CORR")
        with ExdfFile(path, range(10000, 10000 + TRAINS)) as f:
            cells = np.tile(np.arange(FRAMES, dtype="u2"), TRAINS)
            keys = {"cellId": Key(cells), "pulseId": Key(4 * cells.astype("u8"))}
            for name, dtype in ("data", "f4"), ("mask", "u4"):
                keys[name] = Key(Unwritten((TRAINS * FRAMES, 512, 128), dtype), storage=gzip(1, 512, 128))
            source = f"{AGIPD}/DET/{module}CH0:xtdf"
            f.instrument(source, "image", FRAMES, keys)
            f.h5[f"INSTRUMENT/{source}/image/data"][-1] = AGIPD_FRAME[module]
    (inputs / f"{AGIPD}.geom").write_text(geometry)
    (inputs / "moved.yml").write_text("Detector_distance: 95 mm\nStart_angle: -10\n")


def dials(program: str, *arguments: str | Path) -> None:
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run(f"dials.{program}", *arguments)


def imported(*files: str | Path) -> Any:
    dials("import", *files)
    (experiment,) = ExperimentList.from_file("imported.expt", check_format=False)
    return experiment


def spots_found() -> NDArray[Any]:
    """The x, y and image of each spot's centre in what was last imported, in that order."""
    dials("find_spots", "imported.expt", "nproc=1", "min_spot_size=6", "gain=1")
    return np.array(sorted(flex.reflection_table.from_file("strong.refl")["xyzobs.px.value"]))


def model(experiment: Any) -> list[float]:
    (panel,), scan = experiment.detector, experiment.scan
    return [
        *(*experiment.beam.get_s0(), *experiment.goniometer.get_rotation_axis()),
        *(*panel.get_origin(), *panel.get_fast_axis(), *panel.get_slow_axis(), *panel.get_pixel_size()),
        *(*panel.get_image_size(), *panel.get_trusted_range(), panel.get_thickness(), panel.get_mu()),
        *(*scan.get_image_range(), *scan.get_oscillation(), *scan.get_exposure_times()),
    ]


def check_dials_eiger(mount: Path) -> None:
    from_master = model(imported(DATA / "scan_master.h5"))
    np.testing.assert_allclose(model(imported(*(mount / STACK / "cbf").iterdir())), from_master, atol=1e-9)
    np.testing.assert_allclose(spots_found(), sorted((EIGER_SPOTS[:, ::-1] + 0.5).tolist()), atol=0.05)


def loaded(*files: Path) -> Any:
    (experiment,) = ExperimentListFactory.from_filenames([str(file.resolve()) for file in sorted(files)])
    return experiment


def check_dxtbx_pixels(mount: Path) -> None:
    master, frames = loaded(DATA / "scan_master.h5"), loaded(*(mount / STACK / "cbf").iterdir())
    for image in range(len(EIGER_IMAGES)):
        trusted, counts = (
            got(image)[0].as_numpy_array() for got in (master.imageset.get_mask, master.imageset.get_raw_data)
        )
        same(frames.imageset.get_mask(image)[0].as_numpy_array(), trusted)
        same(frames.imageset.get_raw_data(image)[0].as_numpy_array(), np.where(EIGER_MASK, -1, counts))
        assert (~trusted).sum() == 37 * 1030 + 10 + 9


def orientations(experiment: Any) -> NDArray[Any]:
    """The sample's rotation vector at the start and the end of each image."""
    angles = [experiment.scan.get_angle_from_array_index(edge) for edge in range(len(EIGER_IMAGES) + 1)]
    return np.array(
        [
            Rotation.from_rotvec(np.multiply(experiment.goniometer.get_rotation_axis(), a), degrees=True).as_matrix()
            for a in angles
        ]
    )


def check_dxtbx_rotation(mount: Path) -> None:
    for name in "scan_master.h5", "reversed_master.h5":
        frames = imported(*(mount / name / "entry/data/@stack/cbf").iterdir())
        np.testing.assert_allclose(orientations(frames), orientations(loaded(DATA / name)), atol=1e-9)


def check_dials_part(mount: Path) -> None:
    # DIALS takes a bare path with "=" in it for a parameter.
    experiment = imported(f"directory={mount / STACK}/@roi=2:5,400:600,500:900/cbf")
    np.testing.assert_allclose(experiment.detector[0].get_beam_centre_px(experiment.beam.get_s0()), (10.5, 80.25))
    np.testing.assert_allclose(experiment.scan.get_oscillation_range(), (30.5, 31.25))


def check_dials_assembled(mount: Path) -> None:
    experiment = imported(f"directory={mount / DETECTOR}/image.data/@index=-1/@entries=99/@assembled/cbf")
    panel = experiment.detector[0]
    np.testing.assert_allclose(experiment.beam.get_wavelength(), 12398.42 / 9300, rtol=1e-6)
    # DIALS has the beam along -z, and the first row on top: half a turn about x from the .geom file.
    found = [np.array(panel.get_pixel_lab_coord((x, y))) * (1, -1, -1) for x, y, _ in spots_found()]
    planted = [
        (0.2 * (CORNERS[module][0] + row + 0.5), 0.2 * (CORNERS[module][1] - column - 0.5), 120)
        for module, row, column in AGIPD_SPOTS
    ]
    np.testing.assert_allclose(found, planted, atol=0.01)


def check_fabio(mount: Path) -> None:
    for number, image in enumerate(EIGER_PIXELS, 1):
        frame = fabio.open(mount / STACK / f"@header=moved/cbf/frame_{number:06d}.cbf")
        same(frame.data, image)
        header = frame.pilatus_headers
        assert (header["Detector_distance"], header["Start_angle"]) == (0.095, -10.25 + 0.25 * number), header
    part = fabio.open(mount / STACK / "@roi=:,100:,200:/cbf/frame_000001.cbf")
    assert tuple(part.pilatus_headers["Beam_xy"]) == (310.5, 380.25)
    bare = fabio.open(mount / DETECTOR / "image.data/@index=-1/@entries=99/cbf/frame_000010.cbf")
    same(bare.data, np.rint(AGIPD_FRAME[9]).astype("i4"))
    assert bare.pilatus_headers is None


def check_cif2cbf(mount: Path) -> None:
    for path, want in (STACK, EIGER_PIXELS[3]), (f"{STACK}/@roi=:,500:600,:64", EIGER_PIXELS[3, 500:600, :64]):
        run("cif2cbf", "-i", mount / path / "cbf/frame_000004.cbf", "-o", "plain.cbf", "-c", "none", "-e", "none")
        pixels = Path("plain.cbf").read_bytes().partition(b"\x0c\x1a\x04\xd5")[2]
        same(np.frombuffer(pixels, "i4", want.size), want.ravel())


def check_cxi(mount: Path) -> None:
    path, last = mount / DETECTOR / "@data.cxi", TRAINS * FRAMES - 1
    with h5py.File(path) as f:
        entry = f["entry_1"]
        same(entry["data_1/data"][last], AGIPD_FRAME)
        same(entry["instrument_1/detector_1/mask"][last], np.isnan(AGIPD_FRAME) * np.uint32(0xFFFFFFFF))
        same(entry["data_1/module_identifier"][()], np.arange(16))
        same(entry["trainId"][()], np.repeat(np.arange(10000, 10000 + TRAINS, dtype="u8"), FRAMES))
        assert (f["cxi_version"][0], entry["pulseId"][last], entry["cellId"][last, 9]) == (150, 396, 99)
        assert list(entry["experiment_identifier"].asstr()[[0, last]]) == ["10000:0", "10010:396"]
    dumped = run("h5dump", "-d", "entry_1/data_1/data", "-s", f"{last},9,250,63", "-c", "1,1,1,3", path)
    assert "4000.25, 8000.25, 4000.25" in dumped, dumped


if __name__ == "__main__":
    sys.exit(main(__doc__, globals(), write))
