"""Starts `runfs serve` on loopback, for the scripts that check and time it."""

import os
import subprocess
import tempfile
import urllib.parse
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

TIMEOUT = 120


@dataclass
class Server:
    pid: int
    login_url: str
    token: str

    @property
    def address(self) -> str:
        return urllib.parse.urlsplit(self.login_url).netloc

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}

    def url(self, path: str) -> str:
        return urllib.parse.urljoin(self.login_url, "/" + urllib.parse.quote(path))


@contextmanager
def served(runfs: str, *args: str | Path, cwd: Path | None = None, token: str = "") -> Iterator[Server]:
    command = [os.path.abspath(runfs), "serve", *args]
    env = os.environ | {"RUNFS_TOKEN": token}
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        try:
            assert process.stdout is not None
            line = process.stdout.readline()
            if not line.startswith("Serving at "):
                log.seek(0)
                raise SystemExit(f"FAILED: {command} did not start: {line}{log.read()}")
            login_url = line.split()[-1]
            yield Server(process.pid, login_url, token or login_url.partition("?token=")[2])
        finally:
            process.terminate()


def expect(holds: object, claim: str, evidence: object = "") -> None:
    if not holds:
        raise SystemExit(f"FAILED: {claim}\n{evidence}")
    print(f"ok: {claim}", flush=True)
