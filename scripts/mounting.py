"""Starts a mount, for the scripts that check and time one."""

import json
import os
import re
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

TIMEOUT_SECONDS = 120


@dataclass
class Daemon:
    pid: int
    root: Path

    def chunks_decoded(self) -> int:
        return int(json.loads((self.root / ".runfs/status.json").read_text())["chunks_decoded"])

    def peak_mib(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0]) / 1024


@contextmanager
def mounted(
    *command: str | Path, at: Path | None = None, log: Path | None = None, env: Mapping[str, str] | None = None
) -> Iterator[Daemon]:
    """Run a command that takes its mountpoint last and prints "Mounted at", such as runfs mount.

    The mountpoint is a temporary folder unless at is given. Standard error is appended to log, or else is ours.
    """
    with ExitStack() as stack:
        root = (at or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        stderr = stack.enter_context(log.open("a")) if log else None
        process = subprocess.Popen([*command, root], env=env, stdout=subprocess.PIPE, stderr=stderr)
        stack.enter_context(process)
        stack.callback(_stop, process, root)
        try:
            if not _announces_mount(process):
                raise SystemExit(f"FAILED: {command[0]} did not mount")
            yield Daemon(process.pid, root)
        except BaseException:
            if log:
                print(f"--- the end of {log.name}\n{log.read_text(errors='replace')[-1500:]}")
            raise


def _announces_mount(process: subprocess.Popen[bytes]) -> bool:
    assert process.stdout is not None
    watchdog = threading.Timer(TIMEOUT_SECONDS, process.kill)
    watchdog.start()
    try:
        return any(line.startswith(b"Mounted at") for line in process.stdout)
    finally:
        watchdog.cancel()
        watchdog.join()  # some callers fork, which wants no other thread


def _stop(process: subprocess.Popen[bytes], root: Path) -> None:
    process.terminate()
    try:
        process.wait(TIMEOUT_SECONDS)
    finally:
        process.kill()
        if process.wait() != 0:  # it may have left a dead mount
            unmount = ["umount", "-l"] if os.geteuid() == 0 else ["fusermount3", "-uz"]
            subprocess.run([*unmount, root], capture_output=True, check=False)
