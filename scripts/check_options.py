"""The command line of the scripts that run named checks against a runfs binary."""

import argparse
import shutil
from collections.abc import Mapping
from typing import Any


def parse_checks(description: str | None, names: Mapping[str, Any]) -> tuple[dict[str, Any], argparse.Namespace]:
    """Return the functions called check_NAME among names, by NAME, and the options."""
    checks = {name.removeprefix("check_"): check for name, check in names.items() if name.startswith("check_")}
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runfs", default=shutil.which("runfs") or "./runfs", help="the binary to check")
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=", ".join(checks))
    options = parser.parse_args()
    if unknown := set(options.checks) - set(checks):
        parser.error(f"no such check: {', '.join(unknown)}")
    return checks, options
