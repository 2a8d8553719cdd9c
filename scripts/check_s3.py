"""Read from a real S3 server, SeaweedFS on loopback, through a mount, and compare with h5py."""

import argparse
import hashlib
import hmac
import io
import json
import os
import random
import socket
import subprocess
import tempfile
import time
import urllib.parse
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from mounting import mounted

RUN = Path(__file__).resolve().parent.parent / "testdata" / "demo" / "r0042"
HOST, BUCKET, REGION = "127.0.0.1", "beamtime", "us-east-1"
KEY_ID, SECRET = "MADEUPKEYID", "made-up-secret"
OBJECTS = 1100  # a page of a listing holds 1,000
TIMEOUT = 120
SERVICES, GRPC_OFFSET = ("master", "volume", "filer", "s3"), 10000
KEYS = [
    ("INSTRUMENT", "SA1_XTD2_XGM/DOOCS/MAIN:output", "data.intensityTD"),
    ("INSTRUMENT", "SPB_DET_AGIPD1M-1/DET/0CH0:xtdf", "image.data"),
    ("CONTROL", "SPB_IRU_MOTORS/MDL/SAMPLE_X", "actualPosition.value"),
]


def expect(holds: bool, claim: str, evidence: object = "") -> None:
    if not holds:
        raise SystemExit(f"FAILED: {claim}\n{evidence}")
    print(f"ok: {claim}", flush=True)


@dataclass
class Server:
    address: str

    def presign(self, method: str, key: str) -> str:
        """Return a URL that carries an AWS Signature Version 4."""
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        scope = f"{now[:8]}/{REGION}/s3/aws4_request"
        path = urllib.parse.quote(f"/{BUCKET}/{key}".rstrip("/"))
        fields = {"Algorithm": "AWS4-HMAC-SHA256", "Credential": f"{KEY_ID}/{scope}", "Date": now}
        fields |= {"Expires": "900", "SignedHeaders": "host"}
        query = urllib.parse.urlencode({f"X-Amz-{name}": value for name, value in fields.items()})
        request = f"{method}\n{path}\n{query}\nhost:{self.address}\n\nhost\nUNSIGNED-PAYLOAD"
        text = f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{hashlib.sha256(request.encode()).hexdigest()}"
        signature = f"AWS4{SECRET}".encode()
        for part in [*scope.split("/"), text]:
            signature = hmac.digest(signature, part.encode(), "sha256")
        return f"http://{self.address}{path}?{query}&X-Amz-Signature={signature.hex()}"

    def put(self, key: str, data: bytes) -> None:
        request = urllib.request.Request(self.presign("PUT", key), data, method="PUT")
        request.add_header("Content-Type", "application/octet-stream")
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=TIMEOUT).close()


def free_port(taken: list[int]) -> int:
    """Find a port below the ephemeral ones whose gRPC twin is free too."""
    for port in random.sample(range(12000, 22000), 100):
        with socket.socket() as plain, socket.socket() as twin:
            try:
                plain.bind((HOST, port))
                twin.bind((HOST, port + GRPC_OFFSET))
            except OSError:
                continue
        if port not in taken:
            return port
    raise SystemExit("FAILED: no free port")


@contextmanager
def running(command: list[str], log: Path, env: dict[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("wb") as output:
        process = subprocess.Popen(command, cwd=log.parent, env=env, stdout=output, stderr=output)
    try:
        yield process
    except BaseException:
        print(f"--- the end of {log.name}\n{log.read_text(errors='replace')[-1500:]}")
        raise
    finally:
        process.terminate()
        try:
            process.wait(5)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


@contextmanager
def seaweedfs(weed: Path, work: Path) -> Iterator[Server]:
    identity = {"name": "test", "credentials": [{"accessKey": KEY_ID, "secretKey": SECRET}], "actions": ["Admin"]}
    (work / "s3.json").write_text(json.dumps({"identities": [identity]}))
    (work / "weed").mkdir()
    command = [str(weed), "server", "-dir=weed", f"-ip={HOST}", f"-ip.bind={HOST}", "-master.telemetry=false"]
    command += ["-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.preStopSeconds=0"]
    command += ["-volume.minFreeSpace=64MiB", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"]
    command += [f"-filer.localSocket={work}/filer.sock", f"-s3.localSocket={work}/s3.sock"]
    ports: list[int] = []
    for service in SERVICES:
        ports.append(free_port(ports))
        command.append(f"-{service}.port={ports[-1]}")
    server = Server(f"{HOST}:{ports[-1]}")
    with ExitStack() as stack:
        for service, port in zip(SERVICES, ports, strict=True):  # no flag moves these sockets
            stack.callback(Path(f"/tmp/seaweedfs-{service}-grpc-{port + GRPC_OFFSET}.sock").unlink, missing_ok=True)
        process = stack.enter_context(running(command, work / "weed.log", {"HOME": str(work), "TMPDIR": str(work)}))
        deadline = time.monotonic() + TIMEOUT
        while True:
            try:
                server.put("", b"")  # makes the bucket
                break
            except OSError:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise
                time.sleep(0.2)
        yield server


@dataclass
class Runfs:
    binary: Path
    work: Path
    server: Server

    def environment(self, **changes: str) -> dict[str, str]:
        """Return variables that hold none of the caller's own AWS settings."""
        return {
            "PATH": os.environ["PATH"],
            "HOME": str(self.work),
            "AWS_ENDPOINT_URL": f"http://{self.server.address}",
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_EC2_METADATA_DISABLED": "true",
        } | changes

    def run(self, *args: str, **changes: str) -> subprocess.CompletedProcess[bytes]:
        env = self.environment(**changes)
        return subprocess.run([self.binary, *args], env=env, capture_output=True, timeout=TIMEOUT, check=False)

    @contextmanager
    def mount(self, source: str) -> Iterator[Path]:
        with mounted(self.binary, "mount", source, log=self.work / "runfs.log", env=self.environment()) as daemon:
            yield daemon.root


def read_with_h5py(section: str, source: str, key: str) -> Any:
    group = f"/{key.split('.')[0]}" if section == "INSTRUMENT" else ""
    parts = []
    for path in sorted(RUN.glob("*.h5")):
        with h5py.File(path) as f:
            if (dataset := f.get(f"{section}/{source}/{key.replace('.', '/')}")) is not None:
                index = f[f"INDEX/{source}{group}"]
                parts += [dataset[first : first + n] for first, n in zip(index["first"], index["count"], strict=True)]
    return np.concatenate(parts)


def same(got: Any, want: Any) -> bool:
    return (got.dtype, got.shape, got.tobytes()) == (want.dtype, want.shape, want.tobytes())


def plain_file(values: Any) -> bytes:
    image = io.BytesIO()
    with h5py.File(image, "w") as f:
        f["values"] = values
    return image.getvalue()


def check_run(runfs: Runfs) -> None:
    for path in RUN.iterdir():
        runfs.server.put(f"raw/r0042/{path.name}", path.read_bytes())
    with runfs.mount(f"s3://{BUCKET}/raw/r0042") as root:
        for section, source, key in KEYS:
            want = read_with_h5py(section, source, key)
            expect(same(np.load(root / "sources" / source / key / "data.npy"), want), f"{key} {want.shape} is h5py's")
        frames = root / "detectors/MID_DET_AGIPD1M-1-corr/image.data"
        module = np.load(frames / "data.npy")[np.load(frames / "present.npy")[:, 3], 3]
        want = read_with_h5py("INSTRUMENT", "MID_DET_AGIPD1M-1/CORR/3CH0:output", "image.data")
        expect(same(module, want), "a module of the stacked detector is h5py's")
        problems = (root / "problems.txt").read_text()
        expect(not problems, "the run has no problems", problems)


def check_adios(runfs: Runfs) -> None:
    """The same paths are compared with ADIOS2 and openPMD-api on disk."""
    testdata = RUN.parents[1]
    for part in [*testdata.glob("bp/*.bp?/*"), *testdata.glob("adios/files/*/*")]:
        runfs.server.put(str(part.relative_to(testdata)), part.read_bytes())
    for source, path in [
        ("bp/ranks.bp4", "sources/variables/grid.rho/data.npy"),
        ("bp", "operators.bp5/sources/variables/blosc.lz4/data.npy"),
        ("adios/files/sim_%T.bp4", "sources/meshes/clock/data.npy"),
        ("adios", "files/sim_%T.bp4/sources/particles/ions/weighting/counts.npy"),
    ]:
        with runfs.mount(f"s3://{BUCKET}/{source}") as root:
            want = runfs.run("cat", str(testdata / source), path).stdout
            expect(bool(want) and (root / path).read_bytes() == want, f"{source} reads as it does on disk")


def check_prefix(runfs: Runfs) -> None:
    names = [f"scan {i:04}+μ.h5" for i in range(OBJECTS)]
    for i, name in enumerate(names):
        runfs.server.put(f"many/{name}", plain_file([i]))
    with runfs.mount(f"s3://{BUCKET}/many") as root:
        listed = sorted(os.listdir(root))
        expect(listed == names, f"a prefix lists all of its {OBJECTS} objects", set(listed) ^ set(names))
        wrong = [name for i, name in enumerate(names) if np.load(root / name / "values/data.npy").tolist() != [i]]
        expect(not wrong, "each of them holds its own value", wrong)


def check_presigned_url(runfs: Runfs) -> None:
    values = np.random.default_rng(1).random(3_000_000)  # more than one request's worth
    runfs.server.put("large.h5", plain_file(values))
    url = runfs.server.presign("GET", "large.h5")
    with runfs.mount(url) as root:
        expect(same(np.load(root / "values/data.npy"), values), "a presigned URL reads")
        paths = [
            root / "values/info.json",
            root / "@info.json",
            root / ".runfs/status.json",
            root / ".runfs/errors.log",
        ]
        shown = "".join(path.read_text() for path in [*paths, runfs.work / "runfs.log", Path("/proc/self/mounts")])
        expect("X-Amz" not in shown and url[-64:] not in shown, "its query is shown nowhere", shown)


def check_replaced_object(runfs: Runfs) -> None:
    old = np.random.default_rng(2).random(3_000_000)
    runfs.server.put("replaced.h5", plain_file(old))
    with runfs.mount(f"s3://{BUCKET}/replaced.h5") as root, (root / "values/data.raw").open("rb", buffering=0) as f:
        expect(f.read(8) == old[:1].tobytes(), "one object reads")
        runfs.server.put("replaced.h5", plain_file(-old))
        try:
            outcome = os.pread(f.fileno(), 8, old.nbytes // 2).hex()  # the middle has not been fetched
        except OSError:
            outcome = (root / ".runfs/errors.log").read_text()
        expect("was replaced" in outcome, "once it is replaced, an open file fails and the log says why", outcome)


def check_refusals(runfs: Runfs) -> None:
    run = f"s3://{BUCKET}/raw/r0042"
    expect(runfs.run("ls", run).returncode == 0, "the right keys are accepted")
    for case, result, cause in [
        ("a wrong secret", runfs.run("ls", run, AWS_SECRET_ACCESS_KEY=f"{SECRET}-2"), "SignatureDoesNotMatch"),
        ("an unknown key", runfs.run("ls", run, AWS_ACCESS_KEY_ID=f"{KEY_ID}2"), "InvalidAccessKeyId"),
        ("an unsigned request", runfs.run("ls", "--no-sign-request", run), "AccessDenied"),
        ("a spoilt signature", runfs.run("ls", runfs.server.presign("GET", "large.h5") + "0"), "access was refused"),
        ("a missing object", runfs.run("ls", f"s3://{BUCKET}/absent.h5"), "absent.h5"),
    ]:
        said = (result.stdout + result.stderr).decode()
        discreet = not any(word in said for word in (SECRET, KEY_ID, "X-Amz"))
        expect(result.returncode != 0 and cause in said and discreet, f"{case} fails with {cause!r}", said)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runfs", type=Path, required=True, metavar="BINARY")
    parser.add_argument("--weed", type=Path, required=True, metavar="BINARY")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work, seaweedfs(args.weed.resolve(), Path(work)) as server:
        runfs = Runfs(args.runfs.resolve(), Path(work), server)
        checks = check_run, check_adios, check_prefix, check_presigned_url, check_replaced_object, check_refusals
        for check in checks:
            check(runfs)


if __name__ == "__main__":
    main()
