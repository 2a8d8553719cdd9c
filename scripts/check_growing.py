"""Read a real mount while h5py writers append to its files, add files, die, and start again.

    check_growing.py [--runfs BINARY] [CHECK...]

The checks run side by side, on a mount with default flags. Those that poll a writer also read a second
mount, with a small cache and a short refresh, which catches far more of the writer's moments.
"""

import contextlib
import errno
import fcntl
import io
import mmap
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parent / "fixtures"))
os.environ["HDF5_USE_FILE_LOCKING"] = "TRUE"  # so a lock of runfs's would make the writers fail

import growing_writers as writers
import h5py
import numpy as np
from check_options import parse_checks
from exdf_writer import file_name, train_times
from growing_writers import CAMERA, FRAME, MOTOR, Array, values
from mounting import mounted

REFRESH = 2.0  # the default
PATIENCE = 40.0  # for what should take a refresh
DEADLINE = 150.0
FRAMES = f"sources/{CAMERA}/image.packed"
PIECE = 1 << 16
processes = multiprocessing.get_context("fork")


@dataclass(frozen=True)
class Place:
    """A check's own folder, and the same in each mount."""

    source: Path
    mount: Path
    eager: Path


def require(holds: object, message: str) -> None:
    if not holds:
        raise AssertionError(message)


def wait_until(what: str, holds: Callable[[], object]) -> None:
    deadline, failure = time.monotonic() + PATIENCE, None
    while time.monotonic() < deadline:
        try:
            if holds():
                return
        except OSError as error:
            failure = error
        time.sleep(0.1)
    raise AssertionError(f"gave up waiting until {what}") from failure


def parse(data: bytes) -> Array:
    stream = io.BytesIO(data)
    array: Array = np.load(stream)
    require(stream.tell() == len(data), "an .npy file is longer than its header says")
    return array


def load(path: Path) -> Array:
    return parse(path.read_bytes())


def wait_for_array(path: Path, expected: Array) -> None:
    wait_until(f"{path} has its {len(expected)} rows", lambda: np.array_equal(load(path), expected))


def generation(path: Path) -> bytes:
    return os.getxattr(path, "user.generation")


class Writer:
    """Takes a writer's steps in another process, until it is stopped. progress is what the last one yielded."""

    def __init__(self, steps: Iterator[int]) -> None:
        self.progress, self._stopping = processes.Value("q", 0), processes.Event()
        self.process = processes.Process(target=self._write, args=(steps,), daemon=True)
        self.process.start()

    def _write(self, steps: Any) -> None:
        with contextlib.closing(steps):
            for self.progress.value in steps:
                if self._stopping.is_set():
                    break

    def stop(self) -> int:
        self._stopping.set()
        self.process.join(PATIENCE)
        require(self.process.exitcode == 0, f"the writer was blocked or failed: exit code {self.process.exitcode}")
        return int(self.progress.value)


class Held:
    """A descriptor and an mmap, which are read only later."""

    def __init__(self, path: Path) -> None:
        self.file = path.open("rb", buffering=0)
        self.size = os.fstat(self.file.fileno()).st_size
        self.map = mmap.mmap(self.file.fileno(), 0, prot=mmap.PROT_READ)

    def read(self, map_first: bool) -> Array:
        with self.file, self.map:
            require(os.fstat(self.file.fileno()).st_size == self.size, f"{self.file.name} changed its size while open")
            ways = [self.file.readall, self.map.read]
            first, second = (read() for read in (reversed(ways) if map_first else ways))
        require(first == second and len(first) == self.size, f"{self.file.name} and its mmap differ")
        return parse(first)


class Follower:
    """Polls one file of a growing source. expect gives its content after that much of the writer's progress."""

    def __init__(self, path: Path, expect: Callable[[int], Array], writer: Writer, whole: bool) -> None:
        self.path, self.expect, self.writer, self.whole = path, expect, writer, whole
        self.lengths: list[int] = []
        self.held: list[Held] = []

    def verify(self, array: Array) -> None:
        expected = self.expect(self.writer.progress.value + writers.SEQUENCE_TRAINS)[: len(array)]
        require(np.array_equal(array, expected), f"{self.path}: its {len(array)} rows are not those that were written")
        if self.whole:
            ends = np.cumsum(writers.counts(len(array) + 1))
            require(len(array) in (0, *ends), f"{self.path} ends inside a train, at row {len(array)}")

    def poll(self) -> None:
        array = load(self.path)
        self.verify(array)
        if self.lengths[-1:] != [len(array)]:
            require(len(array) > max(self.lengths, default=-1), f"{self.path} shrank to {len(array)} rows")
            self.lengths.append(len(array))
            self.held.append(Held(self.path))
        if len(self.held) > 3:
            self.verify(self.held.pop(1).read(len(self.lengths) % 2 == 0))

    def finish(self, progress: int) -> None:
        for position, held in enumerate(self.held):
            self.verify(held.read(position % 2 == 0))
        wait_for_array(self.path, self.expect(progress))


def follow(place: Place, steps: Iterator[int], files: dict[str, Callable[[int], Array]], progress: int) -> None:
    """Poll until the writer has come that far, and each file has been seen at several lengths. No read may fail."""
    writer = Writer(steps)
    followers = [
        Follower(root / name, expect, writer, expect is frames_of)
        for root in (place.eager, place.mount)
        for name, expect in files.items()
    ]
    for follower in followers:
        wait_until(f"{follower.path} shows", follower.path.exists)
        follower.poll()
    deadline = time.monotonic() + 2 * PATIENCE
    while writer.progress.value < progress or min(len(f.lengths) for f in followers) < 4:
        require(writer.process.is_alive() and time.monotonic() < deadline, "the data stopped growing")
        for follower in followers:
            follower.poll()
        time.sleep(0.02)
    written = writer.stop()
    for path in place.source.glob("*.h5"):
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    for follower in followers:
        follower.finish(written)


def frames_of(trains: int) -> Array:
    return values(0, writers.rows(trains), FRAME)


def plain_rows(count: int) -> Array:
    return values(0, count, FRAME)


RUN_FILES: dict[str, Callable[[int], Array]] = {
    f"{FRAMES}/data.npy": frames_of,
    f"sources/{CAMERA}/image.bare/data.npy": frames_of,
    f"{FRAMES}/counts.npy": writers.counts,
    f"{FRAMES}/entry_train_ids.npy": lambda n: np.repeat(writers.train_ids(0, n), writers.counts(n)),
    f"sources/{MOTOR}/position.value/data.npy": lambda n: values(0, n),
    "train_ids.npy": lambda n: writers.train_ids(0, n),
    "timestamps.npy": lambda n: train_times(writers.train_ids(0, n)).astype("M8[ns]"),
}


def check_swmr_run(place: Place) -> None:
    follow(place, writers.swmr_run(place.source), RUN_FILES, 200)  # into its third file
    require((place.mount / "problems.txt").read_text() == "", "problems.txt is not empty")


def check_swmr_plain(place: Place) -> None:
    files: dict[str, Callable[[int], Array]] = {f"live.h5/{name}/data.npy": plain_rows for name in ("packed", "bare")}
    follow(place, writers.swmr_plain(place.source / "live.h5"), files, 400)


def check_sequence_files(place: Place) -> None:
    follow(place, writers.sequence_files(place.source), RUN_FILES, 5 * writers.SEQUENCE_TRAINS)


def check_file_based(place: Place) -> None:
    files = {
        "sim_%T.h5/sources/meshes/rho/data.npy": plain_rows,
        "sim_%T.h5/train_ids.npy": lambda n: np.arange(0, 5 * n, 5),
    }
    follow(place, writers.file_based(place.source), files, 6)
    require("sim_%T.h5" in os.listdir(place.mount), "the series is not listed")


def check_group_based(place: Place) -> None:
    """Its writer changes the file in place, so reads may fail. None may show a mesh that is only declared."""
    writer, lengths = Writer(writers.group_based(place.source / "all.h5")), set()
    name = "all.h5/sources/meshes/rho/data.npy"

    def has_grown() -> bool:
        meshes = load(place.eager / name)
        require(np.array_equal(meshes, plain_rows(len(meshes))), "an unfinished iteration shows")
        lengths.add(len(meshes))
        return len(lengths) > 3

    wait_until("iterations show while their writer holds the file", has_grown)
    wait_for_array(place.mount / name, plain_rows(writer.stop()))


def check_shell(place: Place) -> None:
    """What is written just after the shell has looked is there when it looks again, a refresh later."""
    f = writers.SwmrFile(place.source / file_name(1, "DA01", 0))
    f.add(4)
    wait_until("the key shows", (place.mount / FRAMES / "trains/10003.npy").exists)
    pipe = subprocess.PIPE
    with subprocess.Popen(["bash"], cwd=place.mount / FRAMES, stdin=pipe, stdout=pipe, text=True, bufsize=1) as shell:

        def look() -> list[str]:
            assert shell.stdin and shell.stdout
            shell.stdin.write("echo $(/bin/pwd) $(wc -c < data.raw) trains/*.npy\n")
            return shell.stdout.readline().split()

        in_time = 0
        for _ in range(3):
            look()
            f.add(4)
            time.sleep(REFRESH + 0.1)
            trains = [f"trains/{train}.npy" for train in writers.train_ids(0, f.trains)[writers.counts(f.trains) > 0]]
            in_time += look() == [str(place.mount / FRAMES), str(frames_of(f.trains).nbytes), *trains]
        require(in_time >= 2, f"the shell was up to date {in_time} times of 3")  # once, a busy machine is excused


def check_generation(place: Place) -> None:
    writers.write_whole(place.source / file_name(1, "DA01", 0), 0, 4)
    f = writers.SwmrFile(place.source / file_name(1, "DA01", 1), 4)
    f.add(4)
    key = place.mount / FRAMES
    paths = [place.mount, key, key / "data.npy", place.eager]
    wait_for_array(key / "data.npy", frames_of(8))
    time.sleep(REFRESH)
    before = generation(key)
    (place.source / "notes.txt").write_text("not data")
    (place.source / "extra-data-aliases.yml").write_text(f"camera: {CAMERA}\n")
    (place.source / file_name(1, "DA02", 0)).write_bytes(b"\x89HDF")  # only begun
    wait_until("the alias shows", (place.mount / "aliases/camera").exists)
    time.sleep(REFRESH)
    require({generation(path) for path in paths} == {before}, "user.generation changed, and the data did not")
    with (key / "data.npy").open("rb") as held:
        f.add(4)
        wait_for_array(key / "data.npy", frames_of(12))
        require(os.getxattr(held.fileno(), "user.generation") == before, "an open file changed its user.generation")
    require(generation(key / "data.npy") != before, "the data changed, and user.generation did not")
    wait_until("all agree on user.generation", lambda: len({generation(path) for path in paths}) == 1)


def check_new_runs(place: Place) -> None:
    for number in (1, 2):
        folder = f"r{number:04d}"
        (place.source / folder).mkdir()
        wait_until("an empty folder shows", lambda: len(os.listdir(place.mount)) == len(os.listdir(place.source)))
        require(os.listdir(place.mount / folder) == [], "an empty folder has entries")
        writers.write_whole(place.source / folder / file_name(number, "DA01", 0), 0, 4 * number)
        wait_for_array(place.mount / folder / FRAMES / "data.npy", frames_of(4 * number))


def check_resized(place: Place) -> None:
    for libver in ("earliest", "latest"):
        path, shown = place.source / f"{libver}.h5", place.mount / f"{libver}.h5/rows/data.npy"
        with h5py.File(path, "w", libver=libver) as f:
            f.create_dataset("rows", data=plain_rows(5), maxshape=(None, *FRAME), compression="gzip")
        for length in (5, 9):
            wait_for_array(shown, plain_rows(length))
            with shown.open("rb"), h5py.File(path, "r+", libver=libver) as f:
                writers.append(f["rows"], values(length, length + 4, FRAME))
        wait_for_array(shown, plain_rows(13))


@contextlib.contextmanager
def never_mixed(path: Path, old: Array) -> Iterator[None]:
    """Open a file and read its start. After the change, each piece of it is as it was, or an error."""
    wait_until(f"{path} shows", lambda: path.stat().st_size == old.nbytes)
    data = old.tobytes()
    with path.open("rb", buffering=0) as file:
        require(file.read(4096) == data[:4096], f"{path} is wrong before any change")
        yield
        for offset in reversed(range(0, len(data), PIECE)):
            try:
                piece = os.pread(file.fileno(), PIECE, offset)
            except OSError as error:
                require(error.errno in (errno.ESTALE, errno.EIO), f"{path}: {error}")
            else:
                # The kernel returns the pages that it has, up to the first that fails.
                require(piece and data.startswith(piece, offset), f"{path} has other bytes at {offset}")
        require(os.fstat(file.fileno()).st_size == len(data), f"{path} changed its size while open")


def check_restarted_writer(place: Place) -> None:
    """The second writer makes the same structure and train IDs, and more of them, before anyone reads on."""
    trains = 2000

    def write(seed: int) -> Iterator[int]:
        run, plain = writers.SwmrFile(place.source / "run.h5", seed=seed), writers.open_plain(place.source / "plain.h5")
        behind = writers.open_plain(place.source / "behind.h5")
        for _ in range(1 + seed):
            start = writers.rows(run.trains)
            run.add(trains)
            for f in (plain, behind):
                writers.append(f["bare"], values(start, writers.rows(run.trains), FRAME, seed))
        while True:
            yield run.trains
            time.sleep(0.1)

    old = frames_of(trains)
    first = Writer(write(0))
    wait_until("the first writer has written", lambda: first.progress.value)
    layout = h5py.VirtualLayout(old.shape, old.dtype)
    layout[:] = h5py.VirtualSource("behind.h5", "bare", old.shape)[: len(old)]
    with h5py.File(place.source / "virtual.h5", "w", libver="latest") as f:
        f.create_virtual_dataset("bare", layout)
    keys = [f"run.h5/{FRAMES}", f"run.h5/sources/{CAMERA}/image.bare", "plain.h5/bare", "virtual.h5/bare"]
    with contextlib.ExitStack() as stack:
        for path in (root / key / "data.raw" for root in (place.mount, place.eager) for key in keys):
            stack.enter_context(never_mixed(path, old))
        time.sleep(1)  # for reading ahead to end: a read between the writers would give the change away
        first.process.kill()
        first.process.join()
        second = Writer(write(1))
        wait_until("the second writer has written", lambda: second.progress.value)
    wait_for_array(place.mount / "plain.h5/bare/data.npy", values(0, 2 * len(old), FRAME, 1))
    wait_for_array(place.mount / "virtual.h5/bare/data.npy", values(0, len(old), FRAME, 1))
    wait_for_array(place.mount / f"run.h5/sources/{MOTOR}/position/data.npy", values(0, 2 * trains, (), 1))
    second.stop()


def check_changed_under_reader(place: Place) -> None:
    old, new = values(0, 4000, FRAME), values(0, 4000, FRAME, 1)

    def write(path: Path, data: Array) -> Path:
        with h5py.File(path, "w") as f:
            f["rows"] = data
        return path

    def overwrite(path: Path) -> None:
        before = path.stat()
        with h5py.File(path, "r+") as f:
            f["rows"][:] = new
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    changes: dict[str, Callable[[Path], object]] = {
        "replaced": lambda path: write(path.with_suffix(".part"), new).rename(path),
        "rewritten": lambda path: write(path, new),
        "overwritten": overwrite,
        "truncated": lambda path: os.truncate(path, old.nbytes // 2),
        "deleted": Path.unlink,
    }
    for name in changes:
        write(place.source / f"{name}.h5", old)
    for name, change in changes.items():
        with never_mixed(place.mount / f"{name}.h5/rows/data.raw", old):
            change(place.source / f"{name}.h5")
    for name in ("replaced", "rewritten", "overwritten"):
        wait_for_array(place.mount / f"{name}.h5/rows/data.npy", new)
    wait_until("a deleted file is gone", lambda: "deleted.h5" not in os.listdir(place.mount))
    wait_until("a truncated file fails", lambda: not os.access(place.mount / "truncated.h5/rows/data.npy", os.R_OK))


def run_check(check: Callable[[Place], None], place: Place) -> None:
    os.setpgid(0, 0)
    check(place)


def run_all(checks: dict[str, Callable[[Place], None]], home: Path) -> list[str]:
    """Returns the names of those that failed."""
    running, failed, deadline = {}, [], time.monotonic() + DEADLINE
    for name, check in checks.items():
        place = Place(*(home / root / name for root in ("source", "mount", "eager")))
        running[name] = processes.Process(target=run_check, args=(check, place), name=name)
        running[name].start()
    for name, process in running.items():
        while process.is_alive() and time.monotonic() < deadline:
            time.sleep(0.1)
        print("ok  " if process.exitcode == 0 else "FAIL", name, flush=True)
        if process.exitcode != 0:
            failed.append(name)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid or 0, signal.SIGKILL)
    return failed


def main() -> int:
    checks, options = parse_checks(__doc__, globals())
    chosen = {name: checks[name] for name in options.checks or checks}
    runfs = Path(options.runfs).resolve(strict=True)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        for name in chosen:
            (home / "source" / name).mkdir(parents=True)
        eager = ["--refresh", "40ms", "--cache-size", "1MiB"]
        with (
            mounted(runfs, "mount", home / "source", at=home / "mount", log=home / "mount.log"),
            mounted(runfs, "mount", *eager, home / "source", at=home / "eager", log=home / "eager.log"),
        ):
            failed = run_all(chosen, home)
        for log in home.glob("*.log"):
            lines = [line for line in log.read_text().splitlines() if any(name in line for name in failed)]
            print(*(f"{log.name}: {line}\n" for line in lines[-10:]), sep="", end="")
    print(f"{len(chosen) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
