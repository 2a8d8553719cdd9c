"""Run the programs in the manual with the real tools, and compare with h5py.

    check_cookbook.py [--runfs BINARY] [CHECK...]

In cookbook.md, a program is a fenced block whose first comment starts with its file name.
Servers listen on loopback only.
"""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import fabio
import h5py
import numpy as np
import xarray as xr
from check_options import parse_checks
from distributed import Client, LocalCluster
from mounting import mounted
from numpy.typing import NDArray
from PIL import Image

REPOSITORY = Path(__file__).resolve().parents[1]
RUN = REPOSITORY / "testdata/demo/r0042"
TIMEOUT = 120
OWN_MOUNTS = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]


class Key:
    """A key of the demo run, read with h5py alone."""

    def __init__(self, aggregator: str, section: str, index: str, dataset: str) -> None:
        values, trains = [], []
        for path in sorted(RUN.glob(f"*-{aggregator}-*.h5")):
            with h5py.File(path) as f:
                values.append(f[f"{section}/{index}/{dataset}"][()])
                trains.append(np.repeat(f["INDEX/trainId"], f[f"INDEX/{index}/count"][()].astype(int)))
        self.values: NDArray[Any] = np.concatenate(values)
        self.trains: NDArray[Any] = np.concatenate(trains)

    def train(self, train_id: int) -> NDArray[Any]:
        return self.values[np.flatnonzero(self.trains == train_id)]


FRAMES = Key("AGIPD00", "INSTRUMENT", "SPB_DET_AGIPD1M-1/DET/0CH0:xtdf/image", "data")
PULSES = Key("DA01", "INSTRUMENT", "SA1_XTD2_XGM/DOOCS/MAIN:output/data", "intensityTD")
FLUX = Key("DA01", "CONTROL", "SA1_XTD2_XGM/DOOCS/MAIN", "pulseEnergy/photonFlux/value")
MOTOR = Key("DA02", "CONTROL", "SPB_IRU_MOTORS/MDL/SAMPLE_X", "actualPosition/value")
TRAIN = FRAMES.train(10003)
PIXEL = TRAIN[1, 30, 23]


def fenced_blocks(page: str) -> list[tuple[str, str]]:
    return re.findall(r"^```(\w*)\n(.*?)^```$", (REPOSITORY / "docs" / page).read_text(), re.M | re.S)


class Bench:
    """A home folder that holds the docs' programs, and the demo run mounted beside them."""

    def __init__(self, home: Path, runfs: Path) -> None:
        self.home, self.mount = home, home / "demo"
        (home / "bin").mkdir()
        (home / "bin/runfs").symlink_to(runfs)
        path = os.pathsep.join([str(home / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
        self.env = os.environ | {"HOME": str(home), "PATH": path, "PYTHONWARNINGS": "error::UserWarning"}
        self.unused: set[str] = set()
        for language, text in fenced_blocks("cookbook.md"):
            if language == "console":
                continue
            name = re.match(r"(?:#!.*\n)?(?:#|//|!|%) (\w+\.\w+)", text)
            if not name:
                raise ValueError(f"a program has no file name:\n{text}")
            (home / name[1]).write_text(text)
            self.unused.add(name[1])

    def program(self, name: str) -> Path:
        self.unused.discard(name)
        return self.home / name

    def run(self, *command: str | Path, cwd: Path | None = None, **env: str) -> str:
        env = self.env | env
        done = subprocess.run(command, cwd=cwd or self.mount, env=env, capture_output=True, text=True, timeout=TIMEOUT)
        if done.returncode:
            raise RuntimeError(f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    @contextlib.contextmanager
    def background(self, *command: str | Path) -> Iterator[None]:
        with tempfile.TemporaryFile("w+") as log:
            process = subprocess.Popen(command, cwd=self.home, env=self.env, stdout=log, stderr=log, process_group=0)
            try:
                yield
            except Exception:
                log.seek(0)
                print(f"{command} wrote:\n{log.read()}", file=sys.stderr)
                raise
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGTERM)
                process.wait(TIMEOUT)


def wait_until(what: str, condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(0.05)


def expect_numbers(output: str, expected: Sequence[Any]) -> None:
    """Integers must be exact. Floats are printed to about six digits."""
    printed = [float(number) for number in re.findall(r"(?<![\w.])-?\d+(?:\.\d*)?(?:e[-+]?\d+)?", output)]
    tolerances = [0 if isinstance(want, int | np.integer) else 2e-6 * abs(want) for want in expected]
    if len(printed) != len(expected) or np.any(np.abs(np.subtract(printed, expected)) > tolerances):
        raise AssertionError(f"h5py gives {[float(want) for want in expected]}, but the program printed:\n{output}")


def check_shell(bench: Bench) -> None:
    sessions = "".join(text for language, text in fenced_blocks("cookbook.md") if language == "console")
    output = bench.run("bash", "-ec", "\n".join(re.findall(r"^\$ (.*)", sessions, re.M)))
    assert output.startswith(TRAIN.dtype.str), output
    expect_numbers(output, [*TRAIN.shape, PIXEL, *PULSES.train(10003)[0, :4]])


def check_c(bench: Bench) -> None:
    bench.run("cc", "-Wall", "-Werror", bench.program("train.c"), "-o", "train_c", cwd=bench.home)
    expect_numbers(bench.run(bench.home / "train_c"), [PIXEL, TRAIN.sum()])


def check_fortran(bench: Bench) -> None:
    bench.run("gfortran", "-Wall", "-Werror", bench.program("train.f90"), "-o", "train_f", cwd=bench.home)
    expect_numbers(bench.run(bench.home / "train_f"), [PIXEL, TRAIN.sum()])


def check_octave(bench: Bench) -> None:
    expect_numbers(bench.run("octave", "--no-window-system", bench.program("train.m")), [PIXEL, TRAIN.sum(), PIXEL])


def check_r(bench: Bench) -> None:
    expect_numbers(bench.run("Rscript", bench.program("train.R")), [PIXEL, TRAIN.sum(), FLUX.values.mean(dtype="f8")])


def check_numpy(bench: Bench) -> None:
    both = np.intersect1d(FRAMES.trains, PULSES.trains)
    ratio = np.mean([FRAMES.train(train)[0].sum() / PULSES.train(train)[0, 0] for train in both])
    expected = [PIXEL, TRAIN.sum(), len(both), ratio, FRAMES.values[-1].sum()]
    expect_numbers(bench.run("python", bench.program("align.py")), expected)


def check_pandas(bench: Bench) -> None:
    steps = MOTOR.values.round(1)
    expected = [n for step in np.unique(steps) for n in (step, FLUX.values[steps == step].mean(dtype="f8"))]
    expect_numbers(bench.run("python", bench.program("scan.py")), expected)


def check_xarray(bench: Bench) -> None:
    photons, brightest = max((FRAMES.train(train).sum(), train) for train in np.unique(FRAMES.trains))
    output = bench.run("python", bench.program("labelled.py"))
    expect_numbers(output, [10003, PULSES.train(10003)[0, 0], brightest, photons])
    assert "μJ" in output, output


def check_gnuplot(bench: Bench) -> None:
    expected = [TRAIN[1].sum(), MOTOR.values.min(), MOTOR.values.max()]
    expect_numbers(bench.run("gnuplot", bench.program("plot.gp")), expected)
    with Image.open(bench.home / "demo.png") as plot:
        colours = np.unique(np.asarray(plot.convert("RGB")).reshape(-1, 3), axis=0)
    assert len(colours) > len(np.unique(TRAIN[1])), "the frame was not drawn"


def check_fabio(bench: Bench) -> None:
    expect_numbers(bench.run("python", bench.program("tiff.py")), [PIXEL, TRAIN[1].sum()])
    for selector, dtype in {"": "u2", "@dtype=i4": "i4", "@dtype=f4": "f4"}.items():
        paths = sorted((bench.mount / "aliases/frames" / selector / "frames").iterdir())
        frames = np.stack([fabio.open(str(path)).data for path in paths])
        np.testing.assert_array_equal(frames, FRAMES.values.astype(dtype), strict=True)


def check_libtiff(bench: Bench) -> None:
    """tiffinfo dumps the pixels as libtiff decodes them. The region is not square, so swapped sides would show."""
    for n, selector, frame in [(0, "", FRAMES.values[0]), (201, "@roi=10:50,3:", FRAMES.values[201, 10:50, 3:])]:
        output = bench.run("tiffinfo", "-d", bench.mount / "aliases/frames" / selector / f"frames/{n:08d}.tif")
        header, *strips = re.split(r"^Strip \d+:$", output, flags=re.M)
        assert f"Image Width: {frame.shape[1]} Image Length: {frame.shape[0]}" in header, header
        assert re.search(f"ImageDescription: .*{FRAMES.trains[n]}", header), header
        assert bytes.fromhex("".join(strips)) == frame.tobytes(), f"libtiff reads other pixels in frame {n}"


def check_zarr(bench: Bench) -> None:
    assert (FRAMES.values == 0).any() and (PULSES.values == 1).any(), "the demo run has lost its zeros or its padding"
    for alias, key in {"frames": FRAMES, "xgm": PULSES, "motor": MOTOR, "pulse-energy": FLUX}.items():
        folder = bench.mount / "aliases" / alias
        for consolidated in (True, False):
            dataset = xr.open_zarr(folder / "data.zarr", consolidated=consolidated)
            stored = xr.open_zarr(folder / "data.zarr", consolidated=consolidated, mask_and_scale=False)
            np.testing.assert_array_equal(stored["data"].values, np.load(folder / "data.npy"), strict=True)
            shown = np.where(key.values == 1, np.nan, key.values) if key is PULSES else key.values
            np.testing.assert_array_equal(dataset["data"].values, shown, strict=True)
            np.testing.assert_array_equal(dataset["trainId"].values, key.trains, strict=True)


def check_slurm(bench: Bench) -> None:
    bench.program("part.py")
    for task in range(8):
        bench.run("bash", bench.program("job.sh"), RUN, cwd=bench.home, SLURM_ARRAY_TASK_ID=str(task))
    parts = [np.load(bench.home / f"sum-{task}.npy") for task in range(8)]
    assert all(part.any() for part in parts), "a task had nothing to do"
    np.testing.assert_array_equal(sum(parts), FRAMES.values.sum(axis=0))


def check_dask(bench: Bench) -> None:
    """The client and each worker have a mount namespace of their own, with the run at the same path."""
    path = bench.home / "run"
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0", "--no-nanny", "--nthreads=1"]
    scheduler = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None, silence_logs=50)
    with scheduler, Client(scheduler) as client:
        address = scheduler.scheduler_address

        def total(program: Path) -> int:
            script = 'runfs mount --daemon "$1" "$2" >&2; trap \'runfs unmount "$2" >&2\' EXIT; python "$3" "$2" "$4"'
            return int(bench.run(*OWN_MOUNTS, "bash", "-ec", script, "-", RUN, path, program, address, cwd=bench.home))

        worker = [*OWN_MOUNTS, "bash", bench.program("worker.sh"), RUN, path, address, *local]
        with bench.background(*worker), bench.background(*worker):
            client.wait_for_workers(2, TIMEOUT)
            assert not os.path.ismount(path) and all(client.run(os.path.ismount, path).values())
            assert len(set(client.run(os.readlink, "/proc/self/ns/mnt").values())) == 2
            assert total(bench.program("total.py")) == FRAMES.values.sum()
            # The demo's frames fit in few chunks, so hand each worker a half to be sure that both read.
            halves = [
                client.submit(sum_of, path / f"aliases/frames/@parts=2/{n}/data.zarr", workers=[name])
                for n, name in enumerate(client.nthreads())
            ]
            assert sum(client.gather(halves)) == FRAMES.values.sum()
        wait_until("the workers did not leave", lambda: not client.nthreads())

        with bench.background("dask", "worker", address, *local):
            client.wait_for_workers(1, TIMEOUT)
            unguarded = bench.home / "unguarded.py"
            unguarded.write_text(re.sub(r"zarr\.config.*", "", bench.program("total.py").read_text()))
            assert total(unguarded) == 0, "without the guard, the docs say that absent chunks read as zeros"
            with np.testing.assert_raises_regex(RuntimeError, "ChunkNotFoundError"):
                total(bench.program("total.py"))


def python_on(page: str) -> str:
    (program,) = (text for language, text in fenced_blocks(page) if language == "python")
    return program


def check_generations(bench: Bench) -> None:
    use = "print(*(a.sum() for a in load_together('aliases/frames/data.npy', 'aliases/frames/counts.npy')))"
    output = bench.run("python", "-c", python_on("guarantees.md") + use)
    expect_numbers(output, [FRAMES.values.sum(), len(FRAMES.values)])


def check_openpmd(bench: Bench) -> None:
    series = REPOSITORY / "testdata/openpmd/files"
    with h5py.File(series / "sim_100.h5") as f:
        position, offset = (f[f"data/100/particles/electrons/{name}/x"] for name in ("position", "positionOffset"))
        x = position[()].astype("f8") * position.attrs["unitSI"] + offset.attrs["value"] * offset.attrs["unitSI"]
    program = f"import os; os.chdir(os.environ['RUNFS_ROOT'])\n{python_on('openpmd.md')}print(*x)"
    output = bench.run("runfs", "exec", series / "sim_%T.h5", "--", "python", "-c", program, cwd=bench.home)
    expect_numbers(output, x.tolist())


def sum_of(store: Path) -> int:
    return int(xr.open_zarr(store, chunks=None)["data"].sum())


def main() -> int:
    checks, options = parse_checks(__doc__, globals())
    chosen, failed = options.checks or list(checks), 0
    with tempfile.TemporaryDirectory() as home:
        bench = Bench(Path(home), Path(options.runfs).resolve(strict=True))
        with mounted("runfs", "demo", at=bench.mount, env=bench.env):
            for name in chosen:
                try:
                    checks[name](bench)
                    print(f"ok   {name}", flush=True)
                except Exception:
                    print(f"FAIL {name}\n{traceback.format_exc()}", flush=True)
                    failed += 1
    print(f"{len(chosen) - failed} passed, {failed} failed")
    if bench.unused and not options.checks and not failed:
        sys.exit(f"no check runs {', '.join(sorted(bench.unused))}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
