"""The rows of bench_peers.py for programs that read in small calls. They need cc and gfortran."""

import io
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from bench_data import DETECTOR
from bench_jobs import Job, Jobs, key_path, through

# Both print the sum of a file of rows of 128 numbers.
FREAD = """
#include <stdio.h>
int main(int argc, char **argv) {
    FILE *file = fopen(argv[1], "rb");
    short row[128];
    long long sum = 0;
    while (fread(row, sizeof row, 1, file) == 1)
        for (int i = 0; i < 128; i++) sum += row[i];
    printf("%lld\\n", sum);
    return ferror(file) || fclose(file);
}
"""
STREAM = """
character(4096) :: path
integer(2) :: row(128)
integer(8) :: total = 0
integer :: status
call get_command_argument(1, path)
open(10, file=path, access="stream", action="read", status="old")
do
    read(10, iostat=status) row
    if (status /= 0) exit
    total = total + sum(int(row, 8))
end do
if (status > 0) error stop
print "(i0)", total
end
"""


def compiled(compiler: str, source: Path, text: str) -> Callable[[Path], bytes]:
    source.write_text(text)
    subprocess.run([compiler, "-O3", "-o", source.with_suffix(""), source], check=True)
    return lambda path: subprocess.check_output([source.with_suffix(""), path])


def read_in_pages(path: Path) -> Any:
    data = np.empty(path.stat().st_size, "u1")
    view = data.data
    with io.FileIO(path) as file:
        for at in range(0, len(data), 4096):
            file.readinto(view[at : at + 4096])
    return data


def by_name(jobs: Jobs) -> dict[str, Callable[[], Job]]:
    def job(how: str, name: str, read: Callable[[Path], Any]) -> Job:
        run, path = jobs.plain_run(), key_path(*DETECTOR, name)
        cached = through([*jobs.mount, "--direct-io=false", run], path, read)
        return Job(
            f"{jobs.size}, uncompressed, {how}",
            through([*jobs.mount, run], path, read),
            {"`--direct-io=false`": cached},
        )

    return {
        "small-calls": lambda: job("in 4 KiB calls", "data.npy", read_in_pages),
        "small-fread": lambda: job(
            "by `fread` of each row", "data.raw", compiled("cc", jobs.programs / "fread.c", FREAD)
        ),
        "small-fortran": lambda: job(
            "by a Fortran stream `read` of each row",
            "data.raw",
            compiled("gfortran", jobs.programs / "stream.f90", STREAM),
        ),
    }
