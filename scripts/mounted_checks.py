"""What check_formats.py and check_diffraction.py share: a mount of data that they write, and a loop over checks."""

import os
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from check_options import parse_checks
from mounting import mounted
from numpy.typing import ArrayLike

sys.path.insert(0, str(Path(__file__).parent / "fixtures"))
TIMEOUT = 300


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=TIMEOUT)
    if done.returncode:
        raise RuntimeError(f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def same(got: ArrayLike, want: ArrayLike) -> None:
    """The type and the shape must agree too."""
    np.testing.assert_array_equal(got, want, strict=True)


def main(description: str | None, names: Mapping[str, Any], write: Callable[[Path, Path], None]) -> int:
    """write fills a folder of data and one of inputs. Each check gets their mount, and runs in a scratch folder."""
    checks, options = parse_checks(description, names)
    runfs, chosen, failed = Path(options.runfs).resolve(strict=True), options.checks or list(checks), 0
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        for name in "data", "inputs", *chosen:
            (home / name).mkdir()
        write(home / "data", home / "inputs")
        with mounted(runfs, "mount", "--inputs", home / "inputs", home / "data", log=home / "mount.log") as daemon:
            for name in chosen:
                os.chdir(home / name)
                try:
                    checks[name](daemon.root)
                    print(f"ok   {name}", flush=True)
                except Exception:
                    print(f"FAIL {name}\n{traceback.format_exc()}", flush=True)
                    failed += 1
        if failed:
            print((home / "mount.log").read_text()[-4000:])
    print(f"{len(chosen) - failed} passed, {failed} failed")
    return 1 if failed else 0
