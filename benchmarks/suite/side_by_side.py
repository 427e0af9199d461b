#!/usr/bin/env python3
"""Runs two builds of suite_benchmarks in turn, without peers, and fails if a case has become slower.

A round runs each build once. A retry does the same for just the cases that still look slower.
KILN_DEVICE chooses the device.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from compare import Comparison, add_percent_option, compare, markdown


def run_suite(program: Path, cases: str, results: Path, driver_cache: Path) -> None:
    """Kiln's cache starts empty, so that each run tunes for itself. The driver's only saves time."""
    results.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "KILN_SUITE_PEERS": "off", "KILN_CACHE_DIR": cache,
                       "CUDA_CACHE_PATH": str(driver_cache), "POCL_CACHE_DIR": str(driver_cache)}
        ended = subprocess.run([program.absolute(), f"--benchmark_filter={cases}", f"--benchmark_out={results}"],
                               env=environment, capture_output=True, text=True, check=False)
    if ended.returncode != 0 or not results.exists() or results.stat().st_size == 0:
        raise ValueError(f"{program} ended with status {ended.returncode} and no full results:\n{ended.stderr}")


def run_rounds(arguments: argparse.Namespace, driver_caches: Path) -> Comparison:
    programs: dict[str, Path] = {"old": arguments.old, "new": arguments.new}
    files: dict[str, list[Path]] = {side: [] for side in programs}
    order, cases, number = list(programs), arguments.filter, 0
    while True:
        number += 1
        for side in order:
            files[side].append(arguments.out / f"{side}-{number}.json")
            run_suite(programs[side], cases, files[side][-1], driver_caches / side)
        order.reverse()
        comparison = compare(files["old"], files["new"], arguments.percent)
        if comparison.faults:
            return comparison
        if number < arguments.rounds:
            continue
        names = [change.new.name for change in comparison.slower]
        print(f"Slower after {number} runs of each: {', '.join(names) or 'none'}", file=sys.stderr)
        if not names or number >= arguments.rounds + arguments.retries:
            return comparison
        cases = f"^({'|'.join(names)})/"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="a folder for each run's JSON")
    parser.add_argument("--filter", default="all", help="a regular expression for the cases to run")
    parser.add_argument("--rounds", type=int, default=1, help="rounds of every case (default: %(default)s)")
    parser.add_argument("--retries", type=int, default=8, help="the most retries (default: %(default)s)")
    add_percent_option(parser)
    arguments = parser.parse_args()
    try:
        arguments.out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as driver_caches:
            comparison = run_rounds(arguments, Path(driver_caches))
    except (OSError, ValueError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    print(markdown(comparison))
    return 0 if comparison.passes else 1


if __name__ == "__main__":
    sys.exit(main())
