"""Run the `array` and `errno` cases of the conformance suites over HTTP."""

import argparse
import hashlib
import http.client
import io
import json
import tarfile
import tempfile
import urllib.parse
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from serving import TIMEOUT, Server, served

Case = dict[str, Any]

STATUSES = {"ENOENT": 404, "ENOTDIR": 404, "EINVAL": 400, "EACCES": 403, "EIO": 500, "ENOTSUP": 501, "ELOOP": 508}
STATUSES |= dict.fromkeys(["ERANGE", "EDOM", "ENODATA", "EFBIG"], 422)


def array_fault(case: Case, response: http.client.HTTPResponse) -> str | None:
    values = response.read()
    if response.status != 200:
        return f"{response.status} {values[:300]!r}"
    if response.getheader("Content-Length") != str(len(values)):
        return f"{len(values)} bytes, but a Content-Length of {response.getheader('Content-Length')}"
    if case["path"].endswith(".npy"):
        array = np.load(io.BytesIO(values), max_header_size=len(values))
        descr = json.loads(json.dumps(array.dtype.descr if array.dtype.names else array.dtype.str))
        if (descr, list(array.shape)) != (case["descr"], case["shape"]):
            return f"{descr} {array.shape}, want {case['descr']} {case['shape']}"
        values = array.tobytes()
    return None if hashlib.sha256(values).hexdigest()[:32] == case["sha256"][:32] else "other values"


def errno_fault(case: Case, response: http.client.HTTPResponse) -> str | None:
    if response.status == 200:
        try:
            response.read()
        except (http.client.IncompleteRead, ConnectionError):
            return None if STATUSES[case["errno"]] != 404 else "the connection broke, want 404"
        return f"it ended as if whole, want {case['errno']}"
    cause = json.load(response)["error"]
    return None if response.status == STATUSES[case["errno"]] and cause else f"{response.status} {cause}"


CHECKS = {"array": array_fault, "errno": errno_fault}


def fault_of(server: Server, case: Case) -> str | None:
    with closing(http.client.HTTPConnection(server.address, timeout=TIMEOUT)) as connection:
        try:
            headers = server.headers | {"Accept": "application/json"}
            connection.request("GET", "/" + urllib.parse.quote(case["path"]), headers=headers)
            return CHECKS[case["check"]](case, connection.getresponse())
        except (OSError, ValueError, http.client.HTTPException) as error:
            return repr(error)


def run_suite(runfs: str, suite: Path, topics: list[str] | None, skip: list[str]) -> Iterator[tuple[Case, str | None]]:
    by_sources: dict[tuple[str, ...], list[Case]] = defaultdict(list)
    for case in map(json.loads, (suite / "cases.jsonl").read_text().splitlines()):
        is_skipped = any(text in " ".join([*case["mount"], case["path"]]) for text in skip)
        if case["check"] in CHECKS and (not topics or case["topic"] in topics) and not is_skipped:
            by_sources[tuple(case["mount"])].append(case)
    if not by_sources:
        return
    with tempfile.TemporaryDirectory() as data:
        with tarfile.open(suite / "data.tar.xz") as archive:
            archive.extractall(data, filter="data")
        for args, cases in by_sources.items():
            # Some files name their neighbours, which a server shows only where it is allowed to.
            with served(runfs, "--allow-path", data, *args, cwd=Path(data)) as server:
                yield from ((case, fault_of(server, case)) for case in cases)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of suites")
    parser.add_argument("--runfs", default="./runfs", help="the binary to check")
    parser.add_argument("--topic", action="append", help="only cases of this topic; repeatable")
    parser.add_argument("--skip", action="append", default=[], help="not the cases whose mount or path has this text")
    options = parser.parse_args()
    total, failed = Counter[str](), Counter[str]()
    for cases in sorted(options.folder.glob("*/cases.jsonl")):
        for case, fault in run_suite(options.runfs, cases.parent, options.topic, options.skip):
            total[case["check"]] += 1
            if fault is not None:
                failed[case["check"]] += 1
                if failed.total() <= 30:
                    print(f"FAIL {cases.parent.name}: {' '.join(case['mount'])}: {case['path']}: {fault}")
    for check in CHECKS:
        print(f"{check}: {total[check] - failed[check]} of {total[check]}")
    raise SystemExit(bool(failed) or not total)


if __name__ == "__main__":
    main()
