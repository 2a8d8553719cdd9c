"""Have xarray, netCDF4, nexusformat and SciPy find the same meaning in runfs's files as in their sources."""

import argparse
import tempfile
import warnings
from pathlib import Path

import netCDF4
import numpy as np
import scipy.io
import xarray as xr
from mounting import mounted
from nexusformat.nexus import NXfield, nxload

TESTDATA = Path(__file__).resolve().parents[1] / "testdata"


def write_climate(path: Path, calendar: str) -> None:
    """Daily, packed temperatures across the end of a leap February, of which some are missing."""
    air = np.random.default_rng(25).normal(280, 5, (6, 4, 2))
    air[1, 2] = np.nan
    times = xr.date_range("2004-02-26", periods=len(air), calendar=calendar, use_cftime=True)
    source = xr.Dataset(
        {"air": (("time", "lat", "station"), air, {"units": "K"})},
        {"time": times, "lat": np.array([60, 55.5, 50, 42], "f4"), "station": ["coast", "hill"]},
    )
    source.to_netcdf(
        path, encoding={"air": {"dtype": "i2", "scale_factor": 0.01, "add_offset": 273.15, "_FillValue": -1}}
    )


def check_selections(source: Path, folder: Path) -> None:
    expected = xr.open_dataset(source)["air"]
    for selector, part in {"": expected, "@stored": expected, "@roi=1:,::2": expected[1:, ::2]}.items():
        got = xr.open_zarr(folder / "air" / selector / "data.zarr", chunks=None)["data"]
        got["station"] = got["station"].astype(str)
        xr.testing.assert_equal(got, part)
        xr.testing.assert_equal(got.sel(time="2004-03", lat=50), part.sel(time="2004-03", lat=50))
        xr.testing.assert_equal(got.sel(lat=58, method="nearest"), part.sel(lat=58, method="nearest"))
        np.testing.assert_equal(got.sel(time="2004-03").size > 0, True)
        np.testing.assert_equal((got.time.dtype, got.units), (part.time.dtype, "K"))


def check_marks(folder: Path) -> None:
    """xarray knows no valid ranges, so it is held to what it makes of the source."""
    source = TESTDATA / "marks/marked.nc"
    theirs = xr.open_dataset(source, drop_variables="vast")
    with netCDF4.Dataset(source) as nc:
        for name in theirs:
            expected = nc[name][:].astype("f8").filled(np.nan)
            stored = folder / name / "@stored"
            got = xr.open_zarr(stored / "data.zarr", chunks=None)["data"]
            np.testing.assert_array_equal(got, theirs[name] if "valid_min" in got.attrs else expected, name)
            with netCDF4.Dataset(name, memory=(stored / "data.h5").read_bytes()) as copy:
                np.testing.assert_array_equal(copy["data"][:].astype("f8").filled(np.nan), expected, name)
    variables = scipy.io.loadmat(folder / "missing/data.mat", squeeze_me=True)
    np.testing.assert_equal([variables["fill_value"], *variables["missing_value"]], [-1, -2, -3, -32767])


def check_complex(folder: Path) -> None:
    for name in ("pairs", "complex"):
        np.testing.assert_array_equal(
            scipy.io.loadmat(folder / name / "data.mat")["data"].T, [[1 + 2j, 3 - 4j, 5 + 6j]]
        )


def check_nexus(folder: Path) -> None:
    source = nxload(TESTDATA / "axes/scan.nxs")["entry/map"]
    got = nxload(folder / "scan.nxs/entry/map/counts/data.h5").plottable_data
    np.testing.assert_array_equal(got.nxsignal, source.nxsignal)
    np.testing.assert_equal([(a.nxname, a.nxunits) for a in got.nxaxes], [(a.nxname, a.nxunits) for a in source.nxaxes])
    np.testing.assert_array_equal(got.nxaxes[0], source["angle"])
    np.testing.assert_array_equal(got.nxaxes[1], NXfield(source["tof"].nxdata, dtype="f8").centers())


def check_mesh(key: Path) -> None:
    """Its window moves along z."""
    x, z = np.load(key / "axes/x.npy"), np.load(key / "axes/z.npy")
    field = xr.open_zarr(key / "data.zarr", chunks=None)["data"]
    np.testing.assert_array_equal(field.sel(trainId=10, x=x[0, 1]), np.load(key / "data.npy")[1, 1])
    np.testing.assert_array_equal(field.z, z)
    np.testing.assert_allclose(field.time, [0, 1e-15, 2e-15])
    for path, expected in {"data.h5": z, "@index=-1/data.h5": z[-1], "@squeeze/trains/10.h5": z[1]}.items():
        axes = nxload(key / path).plottable_data.nxaxes
        np.testing.assert_equal([axis.nxname for axis in axes[-2:]], ["x", "z"])
        np.testing.assert_array_equal(axes[-1], expected)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runfs", type=Path, required=True)
    runfs = parser.parse_args().runfs.resolve()
    warnings.filterwarnings("ignore", "variable .* has multiple fill values")
    with tempfile.TemporaryDirectory() as scratch:
        sources = {calendar: Path(scratch, f"{calendar}.nc") for calendar in ("standard", "noleap", "360_day")}
        for calendar, source in sources.items():
            write_climate(source, calendar)
        with mounted(runfs, "mount", scratch, TESTDATA / "axes", TESTDATA / "marks") as daemon:
            root = daemon.root
            for source in sources.values():
                check_selections(source, root / source.name)
            check_marks(root / "marked.nc")
            check_complex(root / "other.h5")
            check_nexus(root)
            check_mesh(root / "window.h5/sources/meshes/rho")
    print("xarray, netCDF4, nexusformat and SciPy agree")


if __name__ == "__main__":
    main()
