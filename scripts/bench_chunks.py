"""Time the listing of a dataset's chunks beside h5py's chunk_iter, and count a remote file's requests.

runfs is timed as a whole process that prints index.csv. h5py is timed inside this process, from opening
the file to having a list, so it pays neither for starting Python nor for text.
"""

import argparse
import io
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import h5py
import numpy as np

ROW = 256  # chunks, each of 2 x 2 bytes
INDEXES: dict[str, dict[str, Any]] = {
    "B-tree 1": {"libver": "earliest", "maxshape": None},
    "fixed array": {"libver": "latest", "maxshape": None},
    "extensible array": {"libver": "latest", "maxshape": (None, 2 * ROW)},
    "B-tree 2": {"libver": "latest", "maxshape": (None, None)},
}


def write(path: Path, chunks: int, libver: str, maxshape: Any, **file_options: Any) -> None:
    with h5py.File(path, "w", libver=libver, **file_options) as f:
        data = f.create_dataset("data", (2 * chunks // ROW, 2 * ROW), "u1", chunks=(2, 2), maxshape=maxshape)
        for row in range(0, len(data), 16):
            data[row : row + 16] = np.ones_like(data[row : row + 16])


def list_with_h5py(path: Path) -> list[Any]:
    chunks: list[Any] = []
    with h5py.File(path) as f:
        f["data"].id.chunk_iter(chunks.append)
    return chunks


def fastest(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def compare(runfs: str, path: Path, repeats: int) -> tuple[float, float]:
    command = [runfs, "cat", str(path), "data/chunks/index.csv"]
    listed = np.loadtxt(
        io.BytesIO(subprocess.check_output(command)), "i8", delimiter=",", skiprows=1, usecols=range(1, 6)
    )
    expected = sorted((*c.chunk_offset, c.byte_offset, c.size, c.filter_mask) for c in list_with_h5py(path))
    if not np.array_equal(listed, expected):
        raise SystemExit(f"runfs and h5py disagree on the chunks of {path}")
    del listed, expected  # Python's collector would slow h5py down.
    ours = fastest(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), repeats)
    return ours, fastest(lambda: list_with_h5py(path), repeats)


def count_requests(runfs: str, path: Path) -> list[int]:
    """Return the bytes sent for each request that the file's statistics take."""
    content = path.read_bytes()
    sent: list[int] = []

    class Ranges(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            body = content[first : last + 1]
            sent.append(len(body))
            self.send_response(206)
            self.send_header("Content-Range", f"bytes {first}-{first + len(body) - 1}/{len(content)}")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", '"1"')
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    def statistics(source: str) -> bytes:
        return subprocess.check_output([runfs, "chunkstats", source, "--show", "--json"])

    with ThreadingHTTPServer(("127.0.0.1", 0), Ranges) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        remote = statistics(f"http://127.0.0.1:{server.server_port}/{path.name}")
        server.shutdown()
    if remote != statistics(str(path)):
        raise SystemExit("the remote file's statistics differ from the local one's")
    return sent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runfs", default="./runfs", help="the binary")
    parser.add_argument("--chunks", type=int, default=65_536, help=f"a multiple of {ROW}; also run at ten times that")
    parser.add_argument("--repeats", type=int, default=5, help="the fastest counts")
    args = parser.parse_args()

    print(f"h5py {h5py.__version__}, HDF5 {h5py.version.hdf5_version}")
    start = fastest(
        lambda: subprocess.run([args.runfs, "version"], check=True, stdout=subprocess.DEVNULL), args.repeats
    )
    print(f"Of each time of runfs, {start * 1e3:.1f} ms is starting its process.\n")
    print("| Index | Chunks | runfs, ms | h5py, ms | h5py / runfs | runfs, ns a chunk |\n" + "| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "chunks.h5")
        for index, options in INDEXES.items():
            for chunks in (args.chunks, 10 * args.chunks):
                write(path, chunks, **options)
                ours, theirs = compare(args.runfs, path, args.repeats)
                figures = f"{ours * 1e3:.1f} | {theirs * 1e3:.1f} | {theirs / ours:.1f} | {ours * 1e9 / chunks:.0f}"
                print(f"| {index} | {chunks:,} | {figures} |", flush=True)
        write(path, args.chunks, **INDEXES["B-tree 2"], fs_strategy="page", fs_page_size=2**20)
        sent = count_requests(args.runfs, path)
        print(f"\nStatistics over HTTP, for {args.chunks:,} chunks in pages of 1 MiB:", end=" ")
        print(f"{len(sent)} requests, {sum(sent):,} of {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
