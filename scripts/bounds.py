"""What a load of bench_bounds.py is."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mounting import Daemon

MIB = 1 << 20
DEFAULT_CACHE_MIB = 256
ALLOWANCE_MIB = 100
Status = dict[str, Any]


@dataclass(frozen=True)
class Load:
    name: str
    source: Path
    press: Callable[[Daemon], object]
    gauge: Callable[[Status], float] | None = None  # what is bounded, from status.json
    most: float = 0
    peak_mib: int = DEFAULT_CACHE_MIB + ALLOWANCE_MIB
    flags: tuple[str, ...] = ()


def require(holds: bool, failure: str) -> None:
    if not holds:
        raise SystemExit(f"FAILED: {failure}")
